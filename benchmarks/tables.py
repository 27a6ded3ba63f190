"""Copies of a ratings table for the accuracy runs.

python benchmarks/tables.py split TABLE OUT      rows 0, 5, 10… are test, and rows 1, 11, 21… calibration
python benchmarks/tables.py shuffle TABLE OUT    each case gets another's row of a wide table
"""

import argparse

import numpy as np
import pandas as pd

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("change", choices=["split", "shuffle"])
parser.add_argument("table")
parser.add_argument("out")
options = parser.parse_args()

table = pd.read_csv(options.table, dtype=str)
rows = np.arange(len(table))
if options.change == "split":
    table["split"] = np.select([rows % 5 == 0, rows % 10 == 1], ["test", "calibration"], "train")
else:
    table.iloc[:, 1:] = table.iloc[np.random.default_rng(0).permutation(rows), 1:].to_numpy()
table.to_csv(options.out, index=False)
