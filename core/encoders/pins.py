"""The pretrained networks: each one's repository and revision, and the size and SHA-256 of its files."""

from .hub import Excerpt, HubFile, PretrainedWeights

MULTILINGUAL = PretrainedWeights(
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    (
        HubFile("model.safetensors", 1_112_201_288, "b5722100700c48b74c9c199c5f39ff9493c94d1497f719e791d4bc3861d7714a"),
        HubFile("config.json", 723, "8b94b5c10efd3c3ca667e5ccd501314eb670cefbf7a465f0a3fc0928a1a0ab87"),
    ),
    HubFile("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
)
SIGLIP2 = PretrainedWeights(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    (
        HubFile(
            "model.safetensors",
            1_500_800_904,
            "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
            Excerpt(
                "vision_model.",
                header=range(49_024),
                tensors=range(1_129_264_008, 1_500_800_904),
                sha256="5a7fe8fedd20fa1ed9496903cf9067a2f466d260f1153a6d874511fe222e39ac",
            ),
        ),
        HubFile("config.json", 253, "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7"),
    ),
)
ROBERTA = PretrainedWeights(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    (
        HubFile("model.safetensors", 498_818_054, "5bde1d28afb363d0103324efeb5afc8b2b397fe5e04beabb9b1ef355255ade81"),
        HubFile("config.json", 481, "ef0185e2aae6e06c5f105a285006952c340e20c7dbf43c86ec82601b13fc45e9"),
    ),
    HubFile("tokenizer.json", 1_355_863, "847bbeab6174d66a88898f729d52fa8d355fafe1bea101cf960dd404581df70e"),
)
BERT = PretrainedWeights(
    "google-bert/bert-base-uncased",
    "86b5e0934494bd15c9632b12f734a8a67f723594",
    (
        HubFile("model.safetensors", 440_449_768, "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3"),
        HubFile("config.json", 570, "7160e1553ad2ca51d8c1cb066be533db31826e12d173824c1bb0cb1a4f187d20"),
    ),
    HubFile("tokenizer.json", 466_062, "ce64fce797c24f68df90b40a3f74f579b336a493db14bd583fd520ea0d8c9a98"),
)
RESNET50 = PretrainedWeights(
    "timm/resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    (HubFile("model.safetensors", 102_469_840, "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"),),
)
DINOV2 = PretrainedWeights(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    (
        HubFile("model.safetensors", 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"),
        HubFile("config.json", 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
    ),
)
