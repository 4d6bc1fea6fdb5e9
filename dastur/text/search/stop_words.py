"""The words that say nothing of a text's subject, spelt with plain alef and no half-space.

Those that are also well-known names are left out: کیا, کیان, کسایی, and کرد, "Kurd".
"""

# These are rare in documents and in nearly every question, so BM25 would weigh them heavily.
_INTERROGATIVES = """
    چه چیست چیستند کیست کیستند کدام کدامند کدامیک کدامین کجا کجاست کجای چرا چگونه چطور چقدر
    چند چندم چندمین ایا کسی کسانی چیزی چیزهایی درچه درکدام درکجا ازچه باچه
    چی چیه چیا چیان کی کیه کدوم کدومه کدوما کجاس کجاها کجایه چنده چندتا چندمه چندساله
    چقد چقدره چجور چجوری چجوریه چطوری چطوره چطوریه چگونست چیکار چکار چیزایی
"""
_FUNCTION_WORDS = """
    و در به از که را با این ان برای تا بر یا هم نیز اما یک ای او وی خود انها ها های هایی
    است بود شد داشت هست هستند
    رو تو توی واسه برا یه اون اونا اینا هستن هستش
"""

STOP_WORDS = frozenset((_INTERROGATIVES + _FUNCTION_WORDS).split())
