// Each topic's posts and their chance of a retweet. After engagement train.
MATCH (tweet:Tweet) WHERE tweet.topic IS NOT NULL
WITH tweet.topic AS number, count(*) AS posts, avg(tweet.p_retweet) AS p_retweet
MATCH (topic:Topic {kind: 'topic', number: number})
RETURN number, topic.terms AS terms, posts, p_retweet
ORDER BY p_retweet DESC, number
