"""Patterns for strings and comments, for code that may be too broken for Python's own tokenizer.

Every repeat is possessive and every string may be left open, so a scan never backtracks.
"""

LONG_STRING = r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?' + r"|'''(?:[^'\\]++|\\[\s\S]?|'(?!''))*+(?:''')?"
SHORT_STRING = r'"(?:[^"\\\n]++|\\[\s\S]?)*+"?' + r"|'(?:[^'\\\n]++|\\[\s\S]?)*+'?"
COMMENT = r"#[^\n]*+"
TEXT = f"{LONG_STRING}|{SHORT_STRING}|{COMMENT}"
