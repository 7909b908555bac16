// The links that most tweets carry.
MATCH ()-[:CONTAINS]->(link:Link)
WITH link, count(*) AS tweets
RETURN link.url AS url, tweets
ORDER BY tweets DESC, url LIMIT /*$limit*/20
