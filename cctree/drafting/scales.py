"""Categories that have an order of their own: numbers, dates, bands and the usual scales."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from cctree.bins import quantities, starts_with_a_word
from cctree.drafting.kinds import are_codes
from cctree.schema import AMOUNTS, DATES
from cctree.spelling import is_missing, name_key

_FEWEST = 3  # two values are in order either way
_SCALES = (
    "none, very low, low, medium, moderate, normal, average, high, very high, critical",
    "none, minimal, mild, moderate, severe, very severe",
    "very small, small, medium, large, very large",
    "xxs, xs, s, m, l, xl, xxl",
    "very poor, very bad, poor, bad, fair, average, good, very good, excellent",
    "never, rarely, seldom, occasionally, sometimes, often, frequently, usually, always",
    "strongly disagree, disagree, somewhat disagree, neutral, neither agree nor disagree, "
    "somewhat agree, agree, strongly agree",
    "very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, somewhat satisfied, "
    "satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
)
_BOUND = r"([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)"
_AMOUNT, _UNIT = rf"[$€£]?{_BOUND}[k%]?", "(?: [a-z]+)?"
_BANDS = (  # in the order of those that start at one number
    rf"(?:<=? ?|≤ ?|under |below |less than |up to ){_AMOUNT}{_UNIT}|{_AMOUNT} or (?:less|under)",
    rf"[(\[]?{_AMOUNT} ?(?:-|to <?|, ) ?{_AMOUNT}[)\]]?{_UNIT}|{_AMOUNT}{_UNIT}",
    rf"(?:>=? ?|≥ ?|over |above |more than ){_AMOUNT}{_UNIT}"
    rf"|{_AMOUNT}(?: ?\+| or more| or older| and over){_UNIT}",
)


def natural_order(name: str, values: Sequence[str]) -> list[str] | None:
    """The values in rising order, and then the marks for missing cells; None if they have none."""
    present = [value for value in values if not is_missing(value)]
    if len(present) >= _FEWEST and all(re.search("[0-9]", value) for value in present):
        rising = _as_quantities(name, present) or _as_bands(present)
    else:
        rising = _on_a_scale(values)
    if rising is None or len(rising) < _FEWEST:
        return None
    return [*rising, *sorted(set(values) - set(rising))]


def _on_a_scale(values: Sequence[str]) -> list[str] | None:
    keys = {value: name_key(value).replace("_", " ") for value in values}
    for scale in (text.split(", ") for text in _SCALES):
        if all(key in scale or is_missing(value) for value, key in keys.items()):
            steps = [value for value in values if keys[value] in scale]
            return sorted(steps, key=lambda value: scale.index(keys[value]))
    return None


def _as_quantities(name: str, values: list[str]) -> list[str] | None:
    if any(map(starts_with_a_word, values)):
        return None
    texts = pa.array(values, pa.string())
    for written in DATES if are_codes(name, values) else AMOUNTS + DATES:
        numbers = quantities(texts, written)
        if not np.isnan(numbers).any() and len(set(numbers)) == len(values):
            return [values[index] for index in np.argsort(numbers)]
    return None


def _as_bands(values: list[str]) -> list[str] | None:
    """Such as <18, 18-24, 25-64 and 65+, if they do not overlap."""
    bands = {}
    for value in values:
        for place, shape in enumerate(_BANDS):
            if match := re.fullmatch(shape, name_key(value)):
                bounds = [float(bound.replace(",", "")) for bound in match.groups() if bound]
                bands[value] = bounds[0], place, bounds[-1]
    if len(bands) < len(values) or all(band[1:] == (1, band[0]) for band in bands.values()):
        return None
    rising = sorted(values, key=bands.__getitem__)
    bounds = [bound for value in rising for bound in bands[value][::2]]
    return rising if all(low <= high for low, high in pairwise(bounds)) else None
