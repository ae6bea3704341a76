"""Calls each module of the khiva 0.5.0 package from PyPI."""

import json

import khiva


def array(*series):
    return khiva.Array.from_list(list(series), khiva.dtype.f64)


def refusal(call):
    try:
        call()
    except Exception as error:
        return str(error)


x, line, pair = array([1, 2, 3, 4]), array([3, 5, 7, 9]), array([1, 1, 2, 2], [3, 5, 7, 9])
results = {
    "array": x + x,
    "clustering": khiva.clustering.k_means(pair, 1)[0],
    "dimensionality": khiva.dimensionality.paa(x, 2),
    "distances": khiva.distances.manhattan(pair),
    "features": khiva.features.abs_energy(pair),
    "linalg": khiva.linalg.lls(x, x + x),
    "matrix": khiva.matrix.stomp(array([5, 1, 2, 3, 0]), x, 3)[0],
    "normalization": khiva.normalization.max_min_norm(x, 3, 0),
    "polynomial": khiva.polynomial.polyfit(x, line, 1),
    "regression": khiva.regression.linear(x, line)[0],
    "regularization": khiva.regularization.group_by(pair, 0),
    "statistics": khiva.statistics.moment(x, 2),
}
answers = {module: result.to_numpy().ravel().tolist() for module, result in results.items()}
answers["library"] = khiva.library.version()
answers["refusal"] = refusal(lambda: khiva.dimensionality.paa(x, 5))
print(json.dumps(answers))
