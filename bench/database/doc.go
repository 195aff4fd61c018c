// Package database times the copy of a large table from PostgreSQL and MariaDB beside each one's own dump of it:
//
//	go test ./bench/database -bench . -benchtime 1x -timeout 1h -rows 10000000
//
// It reads the servers' CPU time from /proc, and so needs Linux.
package database
