package postgres

import "time"

func (db *DB) SetMaxCompute(limit time.Duration) { db.maxCompute = limit }
