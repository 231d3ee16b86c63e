package automation

// ShardOf lets a test put devices into one shard.
var ShardOf = shardOf
