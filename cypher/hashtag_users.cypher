// Who uses a hashtag most.
WITH coalesce(nullIf(/*$hashtag*/'', ''), COLLECT { MATCH (h:Hashtag) RETURN h.name ORDER BY coalesce(h.uses, 0) DESC, h.name LIMIT 1 }[0]) AS wanted
MATCH (tag:Hashtag) WHERE tag.name IN [wanted, toLower(normalize(replace(wanted, '#', '')))]
MATCH (tag)<-[:TAGS]-()<-[:POSTS]-(user)
WITH user, count(*) AS uses
RETURN user.id AS id, user.screen_name AS screen_name, uses
ORDER BY uses DESC, id LIMIT /*$limit*/20
