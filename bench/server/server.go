// Package server is the engine's plain HTTP interface, so that what the benchmarks measure owes nothing to whrecon's code.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"whrecon/internal/source/engine"
)

// Server is a running engine.
type Server struct {
	url       string
	ReaderDSN string
}

// New needs an engine with an HTTP port and a query log.
func New(local *engine.Engine) (*Server, error) {
	address, err := url.Parse(local.HTTPDSN())
	if err != nil {
		return nil, err
	}
	address.Path, address.RawQuery = "/", ""
	return &Server{address.String(), local.ReaderDSN()}, nil
}

// Query returns the answer as text.
func (s *Server) Query(ctx context.Context, sql string) (string, error) {
	var answer strings.Builder
	err := s.post(ctx, &answer, s.url+"?wait_end_of_query=1", sql)
	return answer.String(), err
}

// Copy writes the answer to w as it comes.
func (s *Server) Copy(ctx context.Context, w io.Writer, sql string) error {
	return s.post(ctx, w, s.url, sql)
}

func (s *Server) post(ctx context.Context, w io.Writer, address, sql string) error {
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

// Script runs some statements in turn.
func (s *Server) Script(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := s.Query(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// Reset empties the log, and the cache with which a repeated query would skip granules.
func (s *Server) Reset(ctx context.Context) error {
	return s.Script(ctx, []string{"SYSTEM DROP QUERY CONDITION CACHE", "SYSTEM FLUSH LOGS", "TRUNCATE TABLE system.query_log"})
}

// Logged selects from the log of the queries since the last reset. rest follows the WHERE clause.
func (s *Server) Logged(ctx context.Context, columns, rest string) (string, error) {
	if _, err := s.Query(ctx, "SYSTEM FLUSH LOGS"); err != nil {
		return "", err
	}
	return s.Query(ctx, "SELECT "+columns+" FROM system.query_log WHERE type != 'QueryStart' AND query_kind = 'Select' AND query NOT LIKE '%system.query_log%' "+rest)
}
