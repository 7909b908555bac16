// The hashtags used with one. Without one, with the most used.
WITH coalesce(nullIf(/*$hashtag*/'', ''), COLLECT { MATCH (h:Hashtag) RETURN h.name ORDER BY coalesce(h.uses, 0) DESC, h.name LIMIT 1 }[0]) AS wanted
MATCH (tag:Hashtag) WHERE tag.name IN [wanted, toLower(normalize(replace(wanted, '#', '')))]
MATCH (tag)<-[:TAGS]-()-[:TAGS]->(other)
WITH other, count(*) AS together
RETURN other.name AS hashtag, together
ORDER BY together DESC, hashtag LIMIT /*$limit*/20
