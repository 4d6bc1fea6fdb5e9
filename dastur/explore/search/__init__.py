"""`dastur search`: a concordancer. A pattern is only ever data, never SQL or code."""
