// An event's first tweets. After events detect.
MATCH (:Event {id: /*$event*/0})<-[:ABOUT]-(tweet:Tweet)
RETURN tweet.id AS id, tweet.created_at AS created_at, tweet.text AS text
ORDER BY created_at, id LIMIT /*$limit*/20
