package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/source/engine"
	"whrecon/internal/spool"
)

// server is the engine's plain HTTP interface, so that the baselines owe nothing to whrecon's code.
type server struct {
	url       string
	readerDSN string
}

func newServer(local *engine.Engine) (*server, error) {
	address, err := url.Parse(local.HTTPDSN())
	if err != nil {
		return nil, err
	}
	address.Path, address.RawQuery = "/", ""
	return &server{address.String(), local.ReaderDSN()}, nil
}

// copy writes a query's answer to w as it comes.
func (s *server) copy(ctx context.Context, w io.Writer, address, sql string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(sql))
	if err != nil {
		return err
	}
	// Go would otherwise ask for gzip, and the server would spend its time on that.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		answer, err := io.ReadAll(response.Body)
		return errors.Join(fmt.Errorf("%s: %s", sql, answer), err)
	}
	_, err = io.Copy(w, response.Body)
	return err
}

func (s *server) query(ctx context.Context, sql string) (string, error) {
	var answer strings.Builder
	err := s.copy(ctx, &answer, s.url+"?wait_end_of_query=1", sql)
	return answer.String(), err
}

func (s *server) script(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := s.query(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// save writes the answers of some queries to a temporary file.
func (s *server) save(ctx context.Context, statements []string) error {
	file, err := spool.TempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	for _, statement := range statements {
		if err := s.copy(ctx, file, s.url, statement); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) number(ctx context.Context, sql string) (uint64, error) {
	answer, err := s.query(ctx, sql)
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(strings.TrimSpace(answer), 10, 64)
}

// cost is what some work took. The server's share is what it logged for the queries since the last reset.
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

const logged = " FROM system.query_log WHERE type != 'QueryStart' AND query_kind = 'Select' AND query NOT LIKE '%system.query_log%'"

// reset empties the log, and the cache with which a repeated query would skip granules.
func (s *server) reset(ctx context.Context) error {
	return s.script(ctx, []string{"SYSTEM DROP QUERY CONDITION CACHE", "SYSTEM FLUSH LOGS", "TRUNCATE TABLE system.query_log"})
}

func (s *server) cost(ctx context.Context) (c cost, err error) {
	if _, err := s.query(ctx, "SYSTEM FLUSH LOGS"); err != nil {
		return c, err
	}
	answer, err := s.query(ctx, "SELECT count(), sum(read_rows), max(memory_usage), 1000 * "+serverCPU+
		", 1000000 * sumIf(query_duration_ms, "+task+" IN ('look_up', 'twins'))"+logged)
	if err == nil {
		_, err = fmt.Sscan(answer, &c.queries, &c.rowsRead, &c.memory, &c.cpu, &c.search)
	}
	return c, err
}

// tasks breaks the logged queries down by the task in their query_id.
func (s *server) tasks(ctx context.Context) (string, error) {
	return s.query(ctx, `SELECT `+task+` AS task, count() AS queries, sum(query_duration_ms) AS ms,
		intDiv(`+serverCPU+`, 1000) AS cpu_ms,
		sum(read_rows) AS rows, intDiv(sum(read_bytes), 1048576) AS read_MiB, intDiv(max(memory_usage), 1048576) AS memory_MiB`+logged+
		" GROUP BY task ORDER BY min(query_start_time_microseconds) FORMAT PrettySpaceNoEscapes SETTINGS output_format_pretty_row_numbers = 0")
}
