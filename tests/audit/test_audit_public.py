"""All that the audit says of each public table, so that a new false alarm fails too."""

import pytest

from foldwise.audit.checks import audit
from foldwise.config.source import Reading
from foldwise.reading.table import read_table
from foldwise.splitting.identifiers import find_identifiers

EXPECTED = {
    "Credit.csv": ("Balance", {"identifier": ["column_1"]}),
    "SOCR-HeightWeight.csv": ("Weight(Pounds)", {"identifier": ["Index"]}),
    "california_housing.csv": ("MedHouseVal", {}),
    "mpg.csv": ("mpg", {}),
    "mtcars.csv": ("mpg", {"identifier": ["rownames"]}),
    "tips.csv": ("tip", {}),
    "wild/Auto.csv": ("mpg", {"time": ["year"]}),
    "wild/Concrete_Data.xls": (None, {}),
    "wild/Hitters.csv": ("Salary", {"identifier": ["column_1"]}),
    "wild/ames_kaggle_train.csv": (
        "SalePrice",
        {"identifier": ["Id"], "time": ["YrSold"], "redundant": ["TotalBsmtSF", "GrLivArea"]},
    ),
    "wild/bike_hour.csv": (
        "cnt",
        {"identifier": ["instant"], "leak": ["casual, registered"], "time": ["dteday"]},
    ),
    "wild/diamonds.csv": ("price", {}),
    "wild/parkinsons_updrs.data": (
        "total_UPDRS",
        {
            "leak": ["motor_UPDRS"],
            "group": ["subject#"],
            "redundant": ["Jitter:DDP", "Shimmer:DDA"],
        },
    ),
    "wild/peach_spectra_brix.csv": ("Brix", {"redundant": [""]}),
    "wild/winequality-red.csv": ("quality", {}),
}


@pytest.mark.parametrize("file", EXPECTED)
def test_public_tables(mirror, file):
    target, expected = EXPECTED[file]
    table = read_table(mirror / file, Reading()).frame
    target = target or table.columns[-1]
    identifiers = find_identifiers(table, [target])
    left_out = [finding.column for finding in identifiers]
    for seed in range(3):
        train = table.dropna(subset=target).sample(frac=0.8, random_state=seed).sort_index()
        features = train.drop(columns=[target, *left_out])
        findings = audit(
            features, train[target], others=train[left_out], grouped=False, timed=False
        )
        found = {}
        for finding in identifiers + findings:
            found.setdefault(finding.kind, []).append(finding.column)
        assert found.pop("missing", []) == list(features.columns[features.isna().any()])
        assert found.pop("constant", []) == list(features.columns[features.nunique() == 1])
        assert found == expected
