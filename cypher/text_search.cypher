// Tweets that hold all the given words, best match first.
WITH [word IN split(/*$text*/'river', ' ') WHERE word <> '' | '+"' + replace(replace(word, '\\', ' '), '"', ' ') + '"'] AS words
WHERE size(words) > 0
CALL db.index.fulltext.queryNodes('groundswell_tweet_text', reduce(all = '', word IN words | all + ' ' + word), {limit: /*$limit*/20})
YIELD node AS tweet, score
RETURN tweet.id AS id, [(author:User)-[:POSTS]->(tweet) | author.screen_name][0] AS screen_name, tweet.text AS text, score
ORDER BY score DESC, id
