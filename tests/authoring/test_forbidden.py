"""`verify` notices a name in `forbid` that would forbid nothing."""

from grader.authoring.verify.answers import forbidden_names_exist


def test_modules_functions_methods_and_built_ins_are_found():
    claim = forbidden_names_exist(("scipy.cluster", "numpy.linalg.lstsq", "numpy.ndarray.std", "list.sort"))
    assert (claim.problems, claim.notes) == ([], [])


def test_a_misspelling_or_an_alias_fails_and_an_absent_package_is_a_note():
    claim = forbidden_names_exist(("numpy.meen", "np.mean", "absent_package"))
    assert ["numpy.meen" in claim.problems[0], "np.mean" in claim.problems[1]] == [True, True]
    assert (len(claim.problems), "absent_package" in claim.notes[0]) == (2, True)
