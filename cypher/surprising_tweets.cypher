// The tweets that got most retweets for what was expected. After engagement train.
MATCH (tweet:Tweet) WHERE tweet.expected_retweets IS NOT NULL
WITH tweet, coalesce(tweet.retweets, COUNT { (tweet)<-[:RETWEETS]-() }) AS retweets
RETURN tweet.id AS id, retweets, tweet.expected_retweets AS expected, tweet.text AS text
ORDER BY (retweets + 1) / (expected + 1) DESC, id LIMIT /*$limit*/20
