// The tweets with most retweets in the data.
MATCH ()-[:RETWEETS]->(tweet)
WITH tweet, count(*) AS retweets ORDER BY retweets DESC, tweet.id LIMIT /*$limit*/20
OPTIONAL MATCH (author:User)-[:POSTS]->(tweet)
RETURN tweet.id AS id, author.screen_name AS screen_name, retweets, tweet.text AS text
ORDER BY retweets DESC, id
