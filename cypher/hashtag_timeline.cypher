// A hashtag's uses per day.
WITH coalesce(nullIf(/*$hashtag*/'', ''), COLLECT { MATCH (h:Hashtag) RETURN h.name ORDER BY coalesce(h.uses, 0) DESC, h.name LIMIT 1 }[0]) AS wanted
MATCH (tag:Hashtag) WHERE tag.name IN [wanted, toLower(normalize(replace(wanted, '#', '')))]
MATCH (tag)<-[:TAGS]-(tweet) WHERE tweet.created_at IS NOT NULL
RETURN date(tweet.created_at) AS day, count(*) AS uses
ORDER BY day
