// Posts per day.
MATCH (tweet:Tweet) WHERE tweet.created_at IS NOT NULL
RETURN date(tweet.created_at) AS day, count(*) AS posts
ORDER BY day
