"""The search for the smallest repair of a wrong answer, which names its faulty lines.

    listing     the student's code as a `Program`: one slot for each statement
    edits, layout, borrowing
                what to try: changes inside a statement, to whole statements, and from right answers
    outline     right answers in a standard form, and in the student's variable names
    screen      runs a changed program on the tests' calls, quickly and in this process
    ranking     puts those edits in order, likeliest first
    closeness   how near a program that still fails has come
    search      edits the nearest programs further, until one passes
    advice, trace, summary
                what students and staff are told

`finder` runs the search in the sandbox (through `sandboxed`) and has the judge prove its repair.
`local` runs it in the student's own kernel, for the self-check.
"""
