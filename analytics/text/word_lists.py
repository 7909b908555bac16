"""Our own short lists of English words, and the categories that we take from Empath. A star stands for any ending."""

PRONOUNS = {
    "i": "i me my mine myself i'm i've i'll i'd im ive",
    "we": "we us our ours ourselves we're we've we'll we'd let's",
    "you": "you your yours yourself yourselves you're you've you'll you'd u ur y'all",
    "he_or_she": "he him his himself she her hers herself he's she's he'll she'll he'd she'd",
    "they": "they them their theirs themselves they're they've they'll they'd",
}
CATEGORIES = PRONOUNS | {
    "informal": """
        yeah yep yup nope ok okay hey wow oh ah ugh yay oops hmm gonna wanna gotta kinda sorta dunno cool
        awesome dude guys stuff damn ain't
        """,
    "netspeak": """
        lol lmao rofl omg btw imo imho tbh idk fyi thx pls plz brb smh wtf irl icymi dm ppl tho bc haha* hehe*
        :) :( :d ;) :p :-) :-(
        """,
    "cognitive": """
        think* thought* know* knew understand* understood because cause* reason* why consider* realis* realiz*
        believ* evidence explain* therefore hence should would could maybe perhaps if whether question* learn*
        decid* conclu* effect* depend* analy*
        """,
    "moral": """
        justice unjust fair unfair* rights wrong* moral* immoral* ethic* duty duties cruel* harm* abus*
        innocent* evil sin sins shame* betray* loyal* honest* dishonest* corrupt* dignity sacred pure equal*
        discriminat* oppress* deserv* guilt* decen* compassion*
        """,
    "request": "please help sign share retweet join support donate vote read check click register watch",
    "thanks": "thank* thx grateful congrat* kudos cheers",
}
NEGATIONS = frozenset(
    """
    no not never none nobody nothing neither nor cannot without hardly can't don't doesn't didn't won't isn't
    aren't wasn't weren't wouldn't couldn't shouldn't hasn't haven't ain't cant dont doesnt didnt wont isnt
    """.split()
)
STOP_WORDS = NEGATIONS | frozenset(
    f"""
    {" ".join(PRONOUNS.values())}
    a an the this that these those it its it's itself that's there there's here here's who whom whose which what what's
    when where why how and or but so if then than because as while until though although also too very just only even
    still yet again ever once of in on at to from by with for about into onto over under up down out off through between
    among after before during against via per am is are was were be been being have has had having do does did doing
    done will would shall should can could may might must all any both each every few more most much many other others
    some such own same one now get gets got getting going go let like well rt amp really say says said
    """.split()
)
# Empath's categories that come closest to LIWC's psychological ones.
EMOTIONS = (
    "positive_emotion",
    "negative_emotion",
    "anger",
    "fear",
    "sadness",
    "joy",
    "disgust",
    "surprise",
    "love",
    "optimism",
)
CONCERNS = (
    "work",
    "money",
    "achievement",
    "family",
    "friends",
    "health",
    "death",
    "religion",
    "leisure",
    "politics",
    "science",
    "violence",
    "swearing_terms",
    "communication",
)
