"""Ship the results of `dubio reproduce`, and fill the tables of docs/reproduction.md from them."""

import pandas as pd

from core.reproduction import paper_tables, published
from core.reproduction.results import Results
from core.workspace import shipped

from .doc_tables import fill

MARKS = {"holds": "**{}**", "contradicted": "**{} (against)**", "unclear": "{}"}


def _anonymous(results: Results) -> Results:
    """Within each set, posts are numbered in the order of their mean risk, so that no row can be traced to its post."""
    answers = results.answers
    places = answers.groupby(["set", "key"], observed=True)["risk"].mean().groupby("set", observed=True).rank("first")
    keys = places.loc[pd.MultiIndex.from_frame(answers[["set", "key"]])].astype(int).map("{:05}".format)
    answers = answers.assign(key=pd.Categorical(keys))
    return Results(
        answers.sort_values(["set", "encoders", "method", "noise", "epsilon", "key", "seed"]), results.entries
    )


def _accuracies(results: Results) -> pd.DataFrame:
    columns: dict[str, dict[str, str]] = {}
    for data, pair in paper_tables.setups_of(results):
        methods, paper = paper_tables.methods_of(results, data, pair), published.SCORES[data]
        columns.setdefault(f"{data.capitalize()}, published", {name: f"{own[0]:.1f}" for name, own in paper.items()})
        if "fine-tuned" not in pair:
            own = {name: paper_tables.spelled(results.scores(data, pair, name)["accuracy"]) for name in methods}
            columns[f"{data.capitalize()}, `{pair}`"] = own
    on_small = [name for pair in ("paper", "default") for name in paper_tables.methods_of(results, "small", pair)]
    table = pd.DataFrame(columns).loc[list(dict.fromkeys(on_small))]
    marked = {each["method"] for each in results.entries if each["caveat"] and "fine-tuned" not in each["encoders"]}
    return table.rename(lambda name: f"`{name}` \u2020" if name in marked else f"`{name}`").reset_index(names="Method")


def _claims(results: Results) -> pd.DataFrame:
    columns = {}
    for data, pair in paper_tables.setups_of(results):
        if len(claims := paper_tables.claims_table(results, data, pair)):
            cells = [MARKS[verdict].format(gap) for verdict, gap in claims[["Verdict", "Difference"]].to_numpy()]
            columns[f"{data.capitalize()}, `{pair}`"] = pd.Series(
                cells, pd.MultiIndex.from_frame(claims[["Claim", "Posts"]])
            )
    table = pd.concat(columns, axis=1, sort=False).reset_index()
    return table[table["Posts"].isin(["clean", "gaussian 10"])]


def ship(results: Results) -> None:
    _anonymous(results).save(shipped.RESULTS / "reproduction.parquet")
    shown = shipped.reproduction()
    fill("reproduction.md", "accuracy", _accuracies(shown))
    fill("reproduction.md", "claims", _claims(shown))
    tuned = [
        paper_tables.method_table(shown, *each) for each in paper_tables.setups_of(shown) if "fine-tuned" in each[1]
    ]
    if tuned:
        fill(
            "reproduction.md",
            "fine-tuned",
            pd.concat(tuned)[["Method", "Accuracy", "Weighted F1", "Published", "Caveat"]],
        )
