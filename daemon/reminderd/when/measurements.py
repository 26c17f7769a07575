"""How a reading is written: "138/86 72", "7.2" or "82,5 kg"."""

MOST_NUMBERS = 4
NUMBER = r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|-?\d+(?:[.,]\d+)?"
UNIT = r"kgs?|kilos?|lbs?|pounds|st|stone|mmol(?:/l)?|mg/dl|mmhg|bpm|%|°[cf]?|degrees|c|f|cm|kwh|m3|m³|l/min"
ONE = rf"(?:{NUMBER})(?: ?(?:{UNIT})(?!\w))?"
BETWEEN = r"(?: ?/ ?| over |,? (?:(?:pulse|hr|p|heart rate):? )?)"
READING = rf"{ONE}(?:{BETWEEN}{ONE}){{0,{MOST_NUMBERS - 1}}}"
