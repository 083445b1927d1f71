"""The gradebook becomes pages, sheets and LMS uploads."""
