import math

import numpy as np
import pandas as pd
import pytest

from core.data.columns import Layout
from core.data.exports import file_bytes
from core.data.predictions import POST, posts_in, read_predictions
from core.errors import DubioError
from core.words import LABELS

CLEAN = "id,label,p_cat,p_dog\na,cat,0.75,0.25\nb,dog,0.625,0.375\nc,dog,0.125,0.875\n"
SHARES = [[0.75, 0.25], [0.625, 0.375], [0.125, 0.875]]


@pytest.fixture
def read(tmp_path):
    def read(text, layout=None, name="model.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return read_predictions(tmp_path / name, layout)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Our model\n\nID;Label;P_cat;P_dog\na;Cat;0,75;0,25\n;;;\nb; DOG ;0,625;0,375\nc;dog;1,25E-01;0,875\n",
        "id\tlabel\tp_cat\tp_dog\na\tcat\t75%\t25%\nb\tdog\t62.5 %\t37.5 %\nc\tdog\t12.5%\t87.5%\n",
        ",id,y_true,prob_cat,prob_dog\n0,a,0,75,25\n1,b,1,62.5,37.5\n2,c,1.0,12.5,87.5\n",
        "id,label,p_cat,p_dog,logit_scale\na,1,.75,.25,7\nb,2,.625,.375,8\nc,2,.125,.875,9\n",
        "id,label,true_label,p_cat,p_dog\na,cat,cat,.75,.25\nb,cat,dog,.625,.375\nc,dog,dog,.125,.875\n",
        "id,label,evidence_cat,evidence_dog\na,cat,2,0\nb,dog,4,2\nc,dog,0,6\n",
        f"id,label,logit_cat,logit_dog\na,cat,{1000 + math.log(3)},1000\nb,dog,0,{math.log(0.6)}\n"
        f"c,dog,0,{math.log(7)}\n",
    ],
)
def test_a_file_means_the_same_however_it_is_typed(read, text):
    predictions = read(text)
    assert (predictions.classes, list(predictions.ids)) == (("cat", "dog"), ["a", "b", "c"])
    assert predictions.labels["label"].tolist() == [0, 1, 1]
    assert predictions.outputs[POST].probabilities == pytest.approx(np.array(SHARES))
    assert predictions.outputs[POST].risk == pytest.approx([0.25, 0.375, 0.125])


@pytest.mark.parametrize("ending", [".xlsx", ".jsonl", ".parquet"])
def test_any_format_of_table_will_do(tmp_path, ending):
    table = pd.DataFrame(SHARES, columns=["p_0", "p_1"]).assign(label=[0, 1, 1])
    path = tmp_path / f"model{ending}"
    {
        ".xlsx": lambda: table.to_excel(path),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".parquet": lambda: table.to_parquet(path),
    }[ending]()
    predictions = read_predictions(path)
    assert (predictions.classes, predictions.labels["label"].tolist()) == (("0", "1"), [0, 1, 1])
    assert predictions.outputs[POST].probabilities.tolist() == SHARES


def test_dubios_labels_get_its_spelling_and_order(read):
    predictions = read("label,p_POS,p_Negative,p_neu\nPositive,.7,.1,.2\nneg,.4,.4,.2\n")
    assert predictions.classes == LABELS and predictions.labels["label"].tolist() == [2, 0]
    assert predictions.outputs[POST].probabilities[0] == pytest.approx([0.1, 0.2, 0.7])
    assert predictions.outputs[POST].label.tolist() == [2, 2]  # a tie goes to the file's first column
    numbered = read("label,p_0,p_1\n0,.7,.3\n1,.2,.8\n", Layout(labels={"0": "positive", "1": "negative"}))
    assert (numbered.classes, numbered.labels["label"].tolist()) == (("negative", "positive"), [1, 0])
    signed = read("label,p_negative,p_neutral,p_positive\n-1,1,0,0\n1,0,0,1\n")
    assert signed.labels["label"].tolist() == [0, 2]


def test_numbers_count_the_columns_though_a_weak_model_fits_another_order_by_chance(read):
    assert read("label,p_b,p_a\n0,0,1\n1,1,0\n0,1,0\n").labels["label"].tolist() == [0, 1, 0]


def test_a_class_may_have_the_name_of_an_empty_cell(read):
    assert read("label,p_none,p_NA\nnone,1,0\nNA,0,1\n,0,1\n").labels["label"].tolist() == [0, 1, -1]


def test_uncertainty_is_the_files_own_or_else_from_evidence_or_else_the_entropy(read):
    assert read("label,p_a,p_b\na,.5,.5\na,1,0\n").outputs[POST].uncertainty == pytest.approx([1, 0])
    evidence = read("label,evidence_a,evidence_b,text_evidence_a,text_evidence_b\na,5,1,0,0\na,2,0,,\n")
    assert evidence.outputs[POST].uncertainty == pytest.approx([2 / 8, 2 / 4])
    assert evidence.outputs["text"].uncertainty[0] == 1 and evidence.outputs["text"].label[1] == -1
    assert read("label,evidence_a,evidence_b,uncertainty\na,5,1,.9\n").outputs[POST].uncertainty == [0.9]
    assert read("label,p_a,p_b,uncertainty\na,60,40,30\n").outputs[POST].uncertainty == [0.3]


def test_one_modality_alone_answers_for_the_post(read):
    predictions = read("label,image_p_a,image_p_b\na,.3,.7\n")
    assert predictions.outputs[POST].label == predictions.outputs["image"].label == [1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,p_a\na,1\n", "two or more classes"),
        ("label,p_a,p_b\na,.5,.5\na,.5,.6\n", "row 3 of model.csv add up to 1.1"),
        ("label,p_a,p_b\na,50,50\na,60,40\na,.5,.5\n", "add up to 1, not 100"),
        ("label,p_a,p_b\na,-.1,-2.3\n", "logit_NAME"),
        ("label,p_a,p_b\na,.5,.5\na,1,\n", "'p_b' is empty in row 3"),
        ("label,p_a,p_b\na,.5,.5\na,high,low\n", "'high' under 'p_a' in row 3"),
        ("label,logit_a,logit_b\na,1,2\na,inf,0\n", "give no probabilities"),
        ("label,evidence_a,evidence_b\na,-1,2\n", "0 or more"),
        ("label,p_a,p_b,uncertainty\na,.5,.5,1.4\n", "from 0 to 1"),
        ("label,p_a,p_b\na,1,0\nc,1,0\n", "Unknown label 'c' in row 3"),
        ("label,p_a,p_b\n0,1,0\n1,0,1\n2,0,1\n", "Unknown label"),
        ("label,p_positive,p_neutral,p_negative\n0,0,0,1\n2,1,0,0\n", "--labels 0=negative,1=neutral,2=positive"),
        ("id,p_a,p_b\nx,1,0\nx,1,0\n", "'x' comes a second time in row 3"),
        ("id,p_a,p_b\nx,1,0\n,1,0\n", "id is missing in row 3"),
        ("label,p_a,p_b,P_A\na,1,0,1\n", "two columns"),
        ("label,p_a,p_b,text_p_a,text_p_c\na,1,0,1,0\n", "different classes"),
        ("label,text_p_a,text_p_b,image_p_a,image_p_b\na,1,0,1,0\n", "none for the whole post"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_place(read, text, cause):
    with pytest.raises(DubioError, match=cause):
        read(text)


def test_the_rows_become_posts_whose_other_cells_can_filter(read):
    posts = posts_in(read("label,p_cat,p_dog,uncertainty,zoo\n0,1,0,.1,Bern\n1,0,1,.2,Oslo\n"))
    assert list(posts.frame.index) == ["1", "2"] and not posts.has_labels
    assert posts.own.table().to_dict("list") == {"label": ["cat", "dog"], "zoo": ["Bern", "Oslo"]}
    assert posts_in(read("label,p_neg,p_pos\npos,0,1\n")).frame["label"].tolist() == ["positive"]


def test_a_map_of_several_classes_onto_one_label_does_not_move_the_truth_away_from_the_answers(read):
    text = "label,p_awful,p_negative,p_positive\nawful,1,0,0\nnegative,0,1,0\n"
    predictions = read(text, Layout(labels={"awful": "negative"}))
    assert predictions.labels["label"].tolist() == predictions.outputs[POST].label.tolist() == [0, 1]


def test_the_ids_of_dubios_own_csv_come_back_as_they_were(read):
    ids = ["-Nx7", "@ann", "'tis"]
    table = pd.DataFrame({"id": ids, "p_negative": 1, "p_positive": 0, "risk": 0, "label_set": "", "rule": ""})
    assert list(read(file_bytes(table).decode()).ids) == ids


def test_a_label_column_that_repeats_the_answers_is_pointed_out(read):
    text = "label,p_a,p_b\n" + "a,.9,.1\nb,.2,.8\n" * 25
    assert "true_label" in read(text).notes[0]
    assert not read(text + "a,.2,.8\n").notes
