package main

import (
	"context"
	"fmt"
	"time"

	"whrecon/bench/server"
)

// cost is what some work took.
type cost struct {
	elapsed, cpu time.Duration
	// search is the time of the queries that read the days around the window.
	search                               time.Duration
	queries, rowsRead, memory, ownMemory uint64
}

const (
	task      = "splitByChar('-', query_id)[-1]"
	serverCPU = "sum(ProfileEvents['UserTimeMicroseconds'] + ProfileEvents['SystemTimeMicroseconds'])"
)

// loggedCost is the server's share, for the queries since the last reset.
func loggedCost(ctx context.Context, db *server.Server) (c cost, err error) {
	answer, err := db.Logged(ctx, "count(), sum(read_rows), max(memory_usage), 1000 * "+serverCPU+
		", 1000000 * sumIf(query_duration_ms, "+task+" IN ('look_up', 'twins'))", "")
	if err == nil {
		_, err = fmt.Sscan(answer, &c.queries, &c.rowsRead, &c.memory, &c.cpu, &c.search)
	}
	return c, err
}

// loggedTasks breaks the logged queries down by the task in their query_id.
func loggedTasks(ctx context.Context, db *server.Server) (string, error) {
	return db.Logged(ctx, task+` AS task, count() AS queries, sum(query_duration_ms) AS ms, intDiv(`+serverCPU+`, 1000) AS cpu_ms,
		sum(read_rows) AS rows, intDiv(sum(read_bytes), 1048576) AS read_MiB, intDiv(max(memory_usage), 1048576) AS memory_MiB`,
		"GROUP BY task ORDER BY min(query_start_time_microseconds) FORMAT PrettySpaceNoEscapes SETTINGS output_format_pretty_row_numbers = 0")
}

func number(ctx context.Context, db *server.Server, sql string) (n uint64, err error) {
	answer, err := db.Query(ctx, sql)
	if err == nil {
		_, err = fmt.Sscan(answer, &n)
	}
	return n, err
}
