// The most novel events. After events detect.
MATCH (event:Event) WHERE event.novelty IS NOT NULL
RETURN event.id AS id, event.start AS start, event.terms AS terms, event.tweets AS tweets, event.novelty AS novelty
ORDER BY novelty DESC, id LIMIT /*$limit*/20
