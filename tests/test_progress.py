from core.progress import PREDICTING, TRAINING, Stage, part_of, without


def test_only_the_named_stage_is_scaled_whatever_the_labels():
    reports = []
    report = part_of(lambda *each: reports.append(each), PREDICTING, 40, 20, 100, TRAINING)
    namesake = Stage(TRAINING.label)
    report(TRAINING, 1, 4)
    report(namesake, 1, 4)
    assert reports == [(PREDICTING, 45, 100), (namesake, 1, 4)]


def test_a_hidden_stage_is_not_reported():
    reports = []
    report = without(lambda *each: reports.append(each), TRAINING)
    report(TRAINING, 1, 2)
    report(PREDICTING, 1, 2)
    assert reports == [(PREDICTING, 1, 2)]
