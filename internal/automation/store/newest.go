package store

// newest selects the row of a table that has an id. While a long transaction keeps a row's dead versions, an equality would
// read them all, oldest first. This reads the index backwards, so it mostly meets the live version first, and stops.
func newest(columns, table, id string) string {
	return `SELECT ` + columns + ` FROM ` + table + ` WHERE id BETWEEN ` + id + ` AND ` + id + ` ORDER BY id DESC LIMIT 1`
}
