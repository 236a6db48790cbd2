"""Each method's whole loss, against a value that is worked out here from the published formulas, without torch.

The heads' outputs are fixed, so that a missing, misweighted or wrongly masked term changes the value.
"""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.special import digamma, log_softmax, logsumexp, softmax
from scipy.stats import dirichlet

from core.evidence.opinions import Opinion
from core.methods.base.batch import Batch
from core.methods.base.method import Step
from core.methods.layers.guarded_head import Reading
from core.training.recipe import Recipe

pytestmark = pytest.mark.usefixtures("tiny")

TEXT = np.array([[4, 1, 0], [0, 7, 2], [1, 0, 3]], dtype=float)  # evidence
IMAGE = np.array([[2, 0, 1], [3, 1, 1], [0, 1, 8]], dtype=float)
TEXT_LABELS, IMAGE_LABELS, POST_LABELS = [0, 1, 0], [0, 1, 2], [0, 1, 2]  # both heads are right on the first post only
STEP, GAMMA = Step(epoch=5, epochs=10), 0.5  # gamma = 5 / 10, and zeta = 0.01 ^ (1 - 5 / 10) = 0.1

# Eq. 10 for each post, such as -0.1 * (5 / 8) * ln(1 - 3 / 8) for the first text.
HUC_TEXT, HUC_IMAGE = np.array([0.029375, 0.415888, 0.326815]), np.array([0.034657, 0.441373, 0.311916])
EUC_TEXT, EUC_IMAGE = np.array([0.029375, 0.019179, 0.326815]), np.array([0.034657, 0.441373, 0.021576])

TEXT_LOGITS = np.array([[2, 0, -1], [9, 6, 0], [1, 0, -2.0]])
IMAGE_LOGITS = np.array([[0, 1, 0], [-3, 0, -1], [6, 0, 12.0]])


def close_to(expected):
    return pytest.approx(expected, abs=3e-4)  # exp(clamp(z)) turns an evidence of 0 into 4.5e-5


def probabilities(evidence):
    return (evidence + 1) / (evidence + 1).sum(1, keepdims=True)


def uncertainty(evidence):
    return 3 / (evidence + 1).sum(1)


def edl(evidence, labels, gamma=GAMMA):
    """Per post. The divergence from the flat Dirichlet, whose density is 2, is -entropy - ln 2."""
    losses = []
    for alpha, label in zip(evidence + 1, labels, strict=True):
        misleading = np.where(np.arange(3) == label, 1, alpha)
        divergence = -dirichlet(misleading).entropy() - np.log(2)
        losses.append(digamma(alpha.sum()) - digamma(alpha[label]) + gamma * divergence)
    return np.array(losses)


def dempster(first, second):
    """The combined evidence, by way of beliefs and their conflict."""
    u1, u2 = uncertainty(first)[:, None], uncertainty(second)[:, None]
    b1, b2 = first * u1 / 3, second * u2 / 3
    conflict = (b1.sum(1) * b2.sum(1) - (b1 * b2).sum(1))[:, None]
    belief, fused_uncertainty = (b1 * b2 + b1 * u2 + b2 * u1) / (1 - conflict), u1 * u2 / (1 - conflict)
    return 3 * belief / fused_uncertainty


def avuc(confidence, doubt, right, threshold):
    certain, t = doubt <= threshold, np.tanh(doubt)
    accurate_certain = (confidence * (1 - t))[right & certain].sum()
    accurate_uncertain = (confidence * t)[right & ~certain].sum()
    wrong_certain = ((1 - confidence) * (1 - t))[~right & certain].sum()
    wrong_uncertain = ((1 - confidence) * t)[~right & ~certain].sum()
    matched = accurate_certain + wrong_uncertain
    return -np.log(matched / (matched + accurate_uncertain + wrong_certain))


def cross_entropies(logits, labels=POST_LABELS):
    return -log_softmax(logits, 1)[np.arange(len(labels)), labels]


def test_the_formulas_here_give_the_known_values():
    assert edl(TEXT[[0, 0, 0]], [0, 1, 2]) == pytest.approx([0.642163, 2.213549, 3.104361], abs=1e-5)
    assert dempster(TEXT, IMAGE)[0] == pytest.approx([8.666667, 1, 1], abs=1e-5)
    doubt, right = np.array([0, 0.1, 0.25, 0.5, 0.8, 1]), np.array([0, 1, 1, 0, 1, 0], dtype=bool)
    assert avuc(np.linspace(0.9, 0.4, 6), doubt, right, 0.3) == pytest.approx(0.205798, abs=1e-5)


def tensor(values):
    return torch.tensor(np.array(values), dtype=torch.float32)


def built(name):
    """The method, and a batch of three posts with random features."""
    torch.manual_seed(0)
    method = Recipe(name, changes={"dropout": 0, "width": 8}).build()
    stored = {
        key: list(torch.randn(3, 4, view.width)) if view.tokens else torch.randn(3, view.width)
        for key, view in method.views.items()
    }
    labels = {"text": TEXT_LABELS, "image": IMAGE_LABELS, "post": POST_LABELS}
    return method, Batch(
        method.views,
        stored,
        present={modality: torch.ones(3, dtype=torch.bool) for modality in ("text", "image")},
        index=torch.arange(3),
        labels={key: torch.tensor(values) for key, values in labels.items()},
        damage={modality: torch.zeros(3) for modality in ("text", "image")},
    )


def with_logits(name, text, image):
    method, batch = built(name)
    method.before_training(batch)
    logits = tensor(text), tensor(image)
    method.logits = lambda batch: logits
    return method, batch


def with_exp_evidence(name):
    return with_logits(name, np.log(TEXT + 1e-12), np.log(IMAGE + 1e-12))


def before_softplus(evidence):
    return np.log(np.expm1(evidence) + 1e-12)


def with_softplus_evidence(name):
    return with_logits(name, before_softplus(TEXT), before_softplus(IMAGE))


def loss_of(method, batch):
    return method.loss(batch, STEP).item()


OWN_EDL = edl(TEXT, TEXT_LABELS).mean() + edl(IMAGE, IMAGE_LABELS).mean()


@pytest.mark.parametrize(
    ("name", "penalty"),
    [
        ("ulf", 0),
        ("ulf-huc", HUC_TEXT.mean() + HUC_IMAGE.mean()),
        ("huc", HUC_TEXT.mean() + HUC_IMAGE.mean()),
        ("euc", EUC_TEXT.mean() + EUC_IMAGE.mean()),
    ],
)
def test_evidential_heads_with_their_penalty(name, penalty):
    assert loss_of(*with_exp_evidence(name)) == close_to(OWN_EDL + penalty)


def test_a_missing_picture_costs_nothing_and_leaves_the_text_to_its_own_hit():
    method, batch = with_exp_evidence("ulf-huc")
    batch.present["image"][1], batch.labels["image"][1] = False, -1
    text = edl(TEXT, TEXT_LABELS) + np.array([HUC_TEXT[0], EUC_TEXT[1], HUC_TEXT[2]])
    image = (edl(IMAGE, IMAGE_LABELS) + HUC_IMAGE)[[0, 2]]
    assert loss_of(method, batch) == close_to(text.mean() + image.mean())


def test_avuc():
    method, batch = with_exp_evidence("avuc")
    method.thresholds = torch.tensor([0.3, 0.4])
    text = avuc(probabilities(TEXT).max(1), uncertainty(TEXT), TEXT.argmax(1) == TEXT_LABELS, 0.3)
    image = avuc(probabilities(IMAGE).max(1), uncertainty(IMAGE), IMAGE.argmax(1) == IMAGE_LABELS, 0.4)
    assert loss_of(method, batch) == close_to(OWN_EDL + 3 * (text + image))


def test_soft_huc():
    method, batch = with_exp_evidence("soft-huc")
    text_damage, image_damage = np.array([0, 0.5, 0]), np.array([1, 0, 0.2])
    batch = replace(batch, damage={"text": tensor(text_damage), "image": tensor(image_damage)})
    text = (1 - text_damage) * (edl(TEXT, TEXT_LABELS) + HUC_TEXT) - text_damage * np.log(uncertainty(TEXT))
    image = (1 - image_damage) * (edl(IMAGE, IMAGE_LABELS) + HUC_IMAGE) - image_damage * np.log(uncertainty(IMAGE))
    p, q = probabilities(TEXT).T, probabilities(IMAGE).T
    by_label = [p[0] * q[0] + p[0] * q[1] + p[1] * q[0], p[1] * q[1], p[2] * q[2] + p[2] * q[1] + p[1] * q[2]]
    fused = cross_entropies(np.log(by_label).T)
    assert loss_of(method, batch) == close_to(2 * fused.mean() + text.mean() + image.mean())


def test_tmc():
    expected = sum(edl(evidence, POST_LABELS).mean() for evidence in (TEXT, IMAGE, dempster(TEXT, IMAGE)))
    assert loss_of(*with_softplus_evidence("tmc")) == close_to(expected)


def test_etmc():
    method, batch = with_softplus_evidence("etmc")
    joint = np.array([[1, 2, 0], [0, 3, 1], [2, 2, 5]], dtype=float)
    method.joint.forward = lambda batch: tensor(before_softplus(joint))
    opinions = (TEXT, IMAGE, joint, dempster(dempster(TEXT, IMAGE), joint))
    assert loss_of(method, batch) == close_to(sum(edl(evidence, POST_LABELS).mean() for evidence in opinions))


def test_ecml():
    distance = np.abs(probabilities(TEXT) - probabilities(IMAGE)).sum(1) / 2
    conflict = distance * (1 - uncertainty(TEXT)) * (1 - uncertainty(IMAGE))
    assert conflict[0] == pytest.approx(0.065104, abs=1e-5)
    gamma = 6 / 50  # its epochs count from 1
    evidential = [edl(evidence, POST_LABELS, gamma).mean() for evidence in (TEXT, IMAGE, (TEXT + IMAGE) / 2)]
    assert loss_of(*with_softplus_evidence("ecml")) == close_to(np.mean(evidential) + 2 * conflict.mean())


OWN_CROSS_ENTROPIES = cross_entropies(TEXT_LOGITS).mean() + cross_entropies(IMAGE_LOGITS).mean()


def qmf_ranking(logits, history):
    confidence, hardness = logsumexp(logits, 1) / 10, (history - history.min()) / np.ptp(history)
    pairs = [(hardness[i] - hardness[j], confidence[i] - confidence[j]) for i, j in ((0, 1), (1, 2), (2, 0))]
    return np.mean([max(0, np.sign(gap) * lead - abs(gap)) for gap, lead in pairs])


def test_qmf():
    method, batch = with_logits("qmf", TEXT_LOGITS, IMAGE_LOGITS)
    earlier = np.array([[0, 9], [5, 0], [9, 3.0]])
    method.history = tensor(earlier)
    rankings = [
        qmf_ranking(logits, earlier[:, head] + cross_entropies(logits))
        for head, logits in enumerate((TEXT_LOGITS, IMAGE_LOGITS))
    ]
    assert min(rankings) > 0.01
    fused = sum(logsumexp(logits, 1, keepdims=True) / 10 * logits for logits in (TEXT_LOGITS, IMAGE_LOGITS))
    assert loss_of(method, batch) == close_to(cross_entropies(fused).mean() + OWN_CROSS_ENTROPIES + sum(rankings))


def test_pdf():
    method, batch = with_logits("pdf", TEXT_LOGITS, IMAGE_LOGITS)
    torch.nn.init.constant_(method.judges["text"].bias, np.log(4))  # confidences of 0.8 and 0.5
    text_weight = 0.692736  # the softmax of 0.8 + ln 0.5 / ln 0.4 and 0.5 + ln 0.8 / ln 0.4
    fused = text_weight * TEXT_LOGITS + (1 - text_weight) * IMAGE_LOGITS
    misjudged = sum(
        np.abs(confidence - softmax(logits, 1)[range(3), POST_LABELS]).mean()
        for confidence, logits in ((0.8, TEXT_LOGITS), (0.5, IMAGE_LOGITS))
    )
    assert loss_of(method, batch) == close_to(cross_entropies(fused).mean() + OWN_CROSS_ENTROPIES + misjudged)


def test_late_fusion():
    expected = cross_entropies((TEXT_LOGITS + IMAGE_LOGITS) / 2).mean()
    assert loss_of(*with_logits("late-fusion", TEXT_LOGITS, IMAGE_LOGITS)) == close_to(expected)


@pytest.mark.parametrize(
    "name",
    ["bow", "bert", "resnet", "concat-bow", "concat-bert", "multisentinet", "hsan", "co-mn", "se-mlnn"],
)
def test_plain_classifiers_learn_the_post_label_by_cross_entropy(name):
    method, batch = built(name)
    method.fused_logits = lambda batch: tensor(TEXT_LOGITS)
    batch.labels["post"] = torch.tensor([1, 2, 1])  # neither modality's labels
    assert loss_of(method, batch) == close_to(cross_entropies(TEXT_LOGITS, [1, 2, 1]).mean())


def test_mlfc():
    method, batch = built("mlfc")
    batch.labels["post"] = torch.tensor([0, 0, 1])
    method.output.forward = lambda represented: tensor(TEXT_LOGITS)
    method.contrast.forward = lambda represented: tensor([[5, 0], [3, 4], [4, 3]])
    # The first two posts have a cosine of 0.6 with each other, and of 0.8 and 0.96 with the third.
    contrast = np.mean([np.log1p(np.exp((other - 0.6) / 0.07)) for other in (0.8, 0.96)])
    assert loss_of(method, batch) == close_to(cross_entropies(TEXT_LOGITS, [0, 0, 1]).mean() + contrast)


def test_cff_att():
    method, batch = built("cff-att")
    mean, log_variance = 0.5, -1.0
    method.output.forward = lambda pooled: tensor(TEXT_LOGITS)
    method.region_encoder.forward = lambda regions: tensor([mean] * 8 + [log_variance] * 8).expand(3, 4, 16)
    for decoder in (method.word_decoder, method.region_decoder):
        torch.nn.init.zeros_(decoder.weight)
        torch.nn.init.zeros_(decoder.bias)
    # Decoders that give 0 are off by the words' mean square, and by 1 for regions of unit variance.
    word_error, region_error = np.square(batch.features["words"][..., :-1].numpy()).mean(), 1
    divergence = (mean**2 + np.exp(log_variance) - log_variance - 1) / 2
    expected = cross_entropies(TEXT_LOGITS).mean() + 0.1 * (word_error + region_error + divergence)
    assert loss_of(method, batch) == close_to(expected)


@pytest.mark.parametrize("name", ["belief", "dubio"])
def test_belief_and_dubio(name):
    """Each head's input is a fifth noise by its own estimate, and is in truth undamaged."""
    method, batch = built(name)
    method.before_training(batch)
    noise = torch.full((3,), np.log(0.2 / 0.8))
    readings = [Reading(Opinion.from_evidence(tensor(evidence)), noise) for evidence in (TEXT, IMAGE)]
    method.readings = lambda batch: readings
    trust = 0.8 if name == "belief" else (0.85 - 0.2) / (0.85 - 0.05)
    beliefs = [trust * evidence / (evidence + 1).sum(1, keepdims=True) for evidence in (TEXT, IMAGE)]
    (tn, t0, tp), (pn, p0, pp) = (belief.T for belief in beliefs)
    tu, pu = (1 - belief.sum(1) for belief in beliefs)
    # MVSA's rule over all pairs that are not opposite. A neutral or an unsure modality leaves the label to the other.
    negative, positive = (t * (p + p0 + pu) + p * (t0 + tu) for t, p in ((tn, pn), (tp, pp)))
    fused = np.stack([negative, t0 * (p0 + pu) + tu * p0, positive], 1) + (tu * pu / 3)[:, None]
    expected = {"belief": 2, "dubio": 4}[name] * cross_entropies(np.log(fused)).mean()
    for evidence, belief, u, labels in zip((TEXT, IMAGE), beliefs, (tu, pu), (TEXT_LABELS, IMAGE_LABELS), strict=True):
        own = cross_entropies(np.log(belief + u[:, None] / 3), labels) + edl(evidence, labels)
        expected += own.mean() / 2 - np.log(0.8)
    method.text.ood_samples = method.image.ood_samples = torch.zeros(0)
    assert loss_of(method, batch) == close_to(expected)
