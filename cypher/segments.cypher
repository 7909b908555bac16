// Each segment of a transcript, with its tweets and their sentiment. After events align or sentiment.
MATCH (segment:Segment)
OPTIONAL MATCH (segment)<-[:REFERS_TO]-(tweet:Tweet)
WITH segment, count(tweet) AS tweets, avg(tweet.p_positive) AS positive
RETURN segment.id AS id, segment.first_paragraph AS first_paragraph, segment.terms AS terms, tweets, positive
ORDER BY id
