package exec

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"whrecon/internal/recon"
	"whrecon/internal/stall"
)

// transport fixes what the driver lacks over HTTP.
type transport struct{ next *http.Transport }

// running is the context key under which a request finds its query.
type running struct{}

// dialWithoutQueryID opens a connection whose hello does not carry the ID of the query that waits for it.
// The server may still list the hello when that query comes, and would refuse a second use of the ID.
func dialWithoutQueryID(ctx context.Context, id int, options *clickhouse.Options, dial clickhouse.Dial) (clickhouse.DialResult, error) {
	return clickhouse.DefaultDialStrategy(clickhouse.Context(ctx, clickhouse.WithQueryID("")), id, options, dial)
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	values := request.URL.Query()
	// The driver derives this from its own dial deadline, and a readonly user
	// would be refused for it.
	values.Del("max_execution_time")
	query, ours := request.Context().Value(running{}).(*cursor)
	ours = ours && values.Get("query_id") == query.cost.QueryID
	if ours {
		// The format has no last packet, and a proxy can end a cut answer
		// cleanly. With this the server finishes first, and says how many rows follow.
		values.Set("wait_end_of_query", "1")
	}
	request.URL.RawQuery = values.Encode()
	// Where a proxy drops that, the end of a gzip stream shows that the answer is whole.
	wantsGzip := ours && query.conn.unbuffered.Load() && request.Header.Get("Accept-Encoding") == ""
	if wantsGzip {
		request.Header.Set("Accept-Encoding", "gzip")
	}

	response, err := t.next.RoundTrip(request)
	if ours && (err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusGatewayTimeout) {
		t.kill(request, query.cost.QueryID)
	}
	if err != nil || !ours {
		return response, err
	}
	if response.Header.Get("X-ClickHouse-Query-Id") != query.cost.QueryID {
		// The proxy chooses which parameters to pass on.
		query.conn.unbuffered.Store(true)
	}
	var summary struct {
		Read   uint64 `json:"read_rows,string"`
		Result uint64 `json:"result_rows,string"`
	}
	if json.Unmarshal([]byte(response.Header.Get("X-ClickHouse-Summary")), &summary) == nil {
		query.read(summary.Read)
		query.expectedRows = summary.Result
	} else if response.StatusCode == http.StatusOK {
		_ = response.Body.Close()
		return nil, errNoSummary
	}
	content := response.Body
	if wantsGzip && response.Header.Get("Content-Encoding") == "gzip" {
		response.Header.Del("Content-Encoding")
		response.ContentLength, content = -1, &unzipped{ReadCloser: content}
	}
	timeout := query.conn.server.StallTimeout
	response.Body = &body{content, query, stall.NewDetector(timeout, errStalled(timeout), content.Close)}
	return response, nil
}

// settingsClause repeats settings in the SQL, since a proxy may drop them from the URL.
// After FORMAT they hold for the whole query, and not only for its last SELECT.
func settingsClause(settings clickhouse.Settings) string {
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		// Each value is a number or a word of whrecon's own.
		value := fmt.Sprint(settings[name])
		if strings.Trim(value, "0123456789") != "" {
			value = "'" + value + "'"
		}
		changes = append(changes, name+" = "+value)
	}
	return "\nFORMAT Native SETTINGS " + strings.Join(changes, ", ")
}

// kill stops a query that HTTP would leave running. Any user may kill their own.
// It goes past the driver, whose greeting a full server would refuse, and which might pick another host.
func (t transport) kill(query *http.Request, id string) {
	ctx, stop := context.WithTimeout(context.WithoutCancel(query.Context()), cancelTimeout)
	defer stop()
	address := *query.URL
	address.RawQuery = ""
	// The ID is whrecon's own text. Failing to kill must not hide why we stopped.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader("KILL QUERY WHERE query_id = '"+id+"' ASYNC"))
	if err != nil {
		return
	}
	request.Host, request.Header = query.Host, query.Header.Clone()
	request.Header.Del("Content-Type")
	if response, err := t.next.RoundTrip(request); err == nil {
		// Closing the answer unread could cancel the statement.
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

var errNoSummary = recon.Usagef("the answer has no X-ClickHouse-Summary header, so it may be incomplete; let the proxy pass that header on")

func (t transport) CloseIdleConnections() { t.next.CloseIdleConnections() }

// unzipped reads a gzip stream. It starts on the first Read, so that a stall there is watched too.
type unzipped struct {
	io.ReadCloser
	stream *gzip.Reader
}

func (u *unzipped) Read(p []byte) (int, error) {
	if u.stream == nil {
		stream, err := gzip.NewReader(u.ReadCloser)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return 0, err
		}
		u.stream = stream
	}
	return u.stream.Read(p)
}

// body remembers a broken response, which the driver can take for the end of the rows.
type body struct {
	io.ReadCloser
	query  *cursor
	stalls *stall.Detector
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.stalls.Watch(b.ReadCloser.Read, p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.query.broken.CompareAndSwap(nil, &err)
	}
	return n, err
}
