package exec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/retry"
	"whrecon/internal/testenv"
)

func onBothProtocols(t *testing.T, db *testenv.DB, test func(t *testing.T, dsn string)) {
	t.Run("native", func(t *testing.T) { test(t, db.ReaderDSN) })
	t.Run("http", func(t *testing.T) { test(t, db.ReaderHTTPDSN) })
}

func connect(t *testing.T, dsn string, server config.Warehouse) *Conn {
	t.Helper()
	server.DSN, server.QueryTimeout, server.MaxQueryMemory = recon.NewSecret(dsn), time.Minute, 1<<30
	c, err := Connect(t.Context(), server)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

const task = string(recon.TaskLookUp)

func numbers(s planner.Statement) planner.Query[uint64] {
	var n uint64
	return planner.Query[uint64]{Statement: s, Targets: []any{&n}, Decode: func() (uint64, error) { return n, nil }}
}

func keys(ctx context.Context, c *Conn, sql string) ([]uint64, error) {
	return All(ctx, c, numbers(planner.Statement{Task: recon.TaskLookUp, SQL: recon.SQL(sql)}))
}

// threeBlocks has two rows in each, so that a cut can fall between blocks.
const threeBlocks = "SELECT * FROM (SELECT number FROM numbers(2) UNION ALL SELECT number FROM numbers(2, 2) UNION ALL SELECT number FROM numbers(4, 2))"

func TestAnswerCutAtAnyByteIsNotItsEnd(t *testing.T) {
	t.Parallel()
	stride := testenv.Point(37)
	if os.Getenv("WHRECON_TEST_FAULTS") == "all" {
		stride = 1
	}
	onBothProtocols(t, testenv.ClickHouse(t), func(t *testing.T, dsn string) {
		dsn, proxy := testenv.ClickHouseProxy(t, dsn)
		c, cuts := connect(t, dsn, config.Warehouse{}), 0
		for point := testenv.AnswerLost; ; point, cuts = point+stride, cuts+1 {
			proxy.Plant(testenv.Fault{Request: task, Kind: testenv.Cut, Point: point})
			got, err := keys(t.Context(), c, threeBlocks)
			if !proxy.Fired() {
				if err != nil || len(got) != 6 || cuts < 10 {
					t.Errorf("after %d cuts, the whole answer is %v, %v", cuts, got, err)
				}
				break
			}
			if !errors.Is(err, errTransient) || len(got) > 0 {
				t.Fatalf("cut at %v: the visitor saw %v, and the error is %v", point, got, err)
			}
		}
		t.Logf("%d cuts", cuts)
	})
}

// behindGateway returns an HTTP DSN whose proxy edits each answer to a query of the test's.
func behindGateway(t *testing.T, dsn string, edit func(*http.Response)) string {
	u, err := url.Parse(dsn)
	must(t, err)
	gateway := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: u.Scheme, Host: u.Host})
	gateway.ModifyResponse = func(answer *http.Response) error {
		if strings.HasSuffix(answer.Request.URL.Query().Get("query_id"), task) {
			edit(answer)
		}
		return nil
	}
	server := httptest.NewServer(gateway)
	t.Cleanup(server.Close)
	u.Host = server.Listener.Addr().String()
	return u.String()
}

// The server refuses an ID while it still lists a query with it, which can outlast the answer.
func TestANewConnectionDoesNotUseTheQuerysID(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	c := connect(t, behindGateway(t, testenv.ClickHouse(t).ReaderHTTPDSN, func(*http.Response) { requests.Add(1) }), config.Warehouse{})
	// An unread answer keeps the first connection busy.
	unread, err := c.db.Query(t.Context(), "SELECT number FROM numbers(1000000)")
	must(t, err)
	defer unread.Close()
	_, err = keys(t.Context(), c, threeBlocks)
	must(t, err)
	if requests.Load() != 1 {
		t.Errorf("%d requests had the query's ID", requests.Load())
	}
}

// A proxy that speaks HTTP/1.0 to the server cannot tell a cut from the end, and passes either on as whole.
func TestAnswerThatAProxyEndsCleanlyIsNotWhole(t *testing.T) {
	t.Parallel()
	var allowed, length atomic.Int64
	c := connect(t, behindGateway(t, testenv.ClickHouse(t).ReaderHTTPDSN, func(answer *http.Response) {
		whole, _ := io.ReadAll(answer.Body)
		length.Store(int64(len(whole)))
		answer.Body = io.NopCloser(io.LimitReader(strings.NewReader(string(whole)), allowed.Load()))
		answer.Header.Del("Content-Length")
	}), config.Warehouse{})
	for ; ; allowed.Add(1) {
		got, err := keys(t.Context(), c, threeBlocks)
		if allowed.Load() == length.Load() {
			if err != nil || len(got) != 6 {
				t.Errorf("the whole answer is %v, %v", got, err)
			}
			t.Logf("%d cuts", allowed.Load())
			return
		}
		if !errors.Is(err, errTransient) {
			t.Fatalf("%d of %d bytes read as %v, %v", allowed.Load(), length.Load(), got, err)
		}
	}
}

func TestWhatAProxySaysIsRetriedOnlyIfTransient(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	for name, tc := range map[string]struct {
		edit  func(*http.Response)
		tries int32
	}{
		"502":        {func(r *http.Response) { r.StatusCode = http.StatusBadGateway }, 2},
		"429":        {func(r *http.Response) { r.StatusCode = http.StatusTooManyRequests }, 2},
		"403":        {func(r *http.Response) { r.StatusCode = http.StatusForbidden }, 1},
		"no summary": {func(r *http.Response) { r.Header.Del("X-ClickHouse-Summary") }, 1},
	} {
		var tries atomic.Int32
		dsn := behindGateway(t, db.ReaderHTTPDSN, func(r *http.Response) { tries.Add(1); tc.edit(r) })
		if _, err := keys(t.Context(), connect(t, dsn, config.Warehouse{Retries: 1}), threeBlocks); err == nil || tries.Load() != tc.tries {
			t.Errorf("%s: %d tries, want %d and an error: %v", name, tries.Load(), tc.tries, err)
		}
	}
}

func TestRowsThatWereHandedOnAreNotReplayed(t *testing.T) {
	t.Parallel()
	onBothProtocols(t, testenv.ClickHouse(t), func(t *testing.T, dsn string) {
		const rows = 300_000
		dsn, proxy := testenv.ClickHouseProxy(t, dsn)
		c := connect(t, dsn, config.Warehouse{Retries: 1})
		proxy.Plant(testenv.Fault{Request: task, Kind: testenv.Cut, Point: rows * 8 / 2})
		var seen []int
		must(t, Conns{Sides: recon.Sides[*Conn]{Sender: c, Receiver: c}}.RetryInterrupted(t.Context(), func() error {
			got, err := keys(t.Context(), c, fmt.Sprintf("SELECT number FROM numbers(%d)", rows))
			seen = append(seen, len(got))
			return err
		}))
		if len(seen) != 2 || seen[0] == 0 || seen[0] >= rows || seen[1] != rows {
			t.Errorf("the runs of the work saw %v rows, want a part and then %d", seen, rows)
		}
	})
}

func TestBusyServerIsWaitedForUnderANewID(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouseWithProfile(t, map[string]string{"readonly": "1", "max_concurrent_queries_for_user": "1"})
	onBothProtocols(t, db, func(t *testing.T, dsn string) {
		db := db.For(t)
		// Connecting over HTTP runs queries too, so both do that first.
		c, other := connect(t, dsn, config.Warehouse{Retries: 6}), connect(t, dsn, config.Warehouse{Retries: 6})
		hogging, release := context.WithCancel(t.Context())
		defer release()
		go func() { _, _ = keys(hogging, other, "SELECT count() FROM numbers(1e11) WHERE sleep(0.1) = 1") }()
		for len(db.Strings("SELECT 1 FROM system.processes WHERE query_id LIKE '%"+other.run+"%"+task+"'")) == 0 {
			time.Sleep(20 * time.Millisecond)
		}
		var told []string
		got, err := keys(retry.WithListener(t.Context(), func(fault error) { told = append(told, fault.Error()); release() }), c, threeBlocks)
		must(t, err)
		if len(got) != 6 || len(told) == 0 || !strings.Contains(told[0], "code 202") {
			t.Errorf("got %v after %q", got, told)
		}
		db.FlushLogs()
		ids := db.Strings("SELECT DISTINCT query_id FROM system.query_log WHERE query_id LIKE '%" + c.run + "%" + task + "'")
		if len(ids) != len(told)+1 {
			t.Errorf("%d retries ran as %v", len(told), ids)
		}
	})
}

func TestSlowQueryOrConsumerIsNoStall(t *testing.T) {
	t.Parallel()
	const stall = 3 * time.Second
	const slow = "SELECT sum(sleep(0.2)) AS nap FROM numbers(25)"
	db := testenv.ClickHouseWithProfile(t, map[string]string{"readonly": "1", "max_block_size": "1"})
	done := make(chan error)
	var cases []func() error
	for _, dsn := range []string{db.ReaderDSN, db.ReaderHTTPDSN} {
		c := connect(t, dsn, config.Warehouse{StallTimeout: stall})
		cases = append(cases, func() error {
			_, err := keys(t.Context(), c, "SELECT toUInt64(count()) FROM ("+slow+") WHERE nap = 0")
			return err
		}, func() error {
			// The server runs this subquery while it plans, before it has sent anything.
			_, err := keys(t.Context(), c, "SELECT toUInt64(("+slow+"))")
			return err
		}, func() error {
			return Each(t.Context(), c, numbers(planner.Statement{SQL: "SELECT number FROM numbers(20000)"}), func(key uint64) error {
				if key == bufferedRows {
					time.Sleep(stall + time.Second)
				}
				return nil
			})
		})
	}
	for _, run := range cases {
		go func() { done <- run() }()
	}
	for range cases {
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
}

// The table is more than the sockets' buffers hold, so the driver's write blocks.
func TestUploadThatStallsEnds(t *testing.T) {
	t.Parallel()
	dsn, proxy := testenv.ClickHouseProxy(t, testenv.ClickHouse(t).ReaderDSN)
	query := planner.Statement{Task: recon.TaskLookUp, SQL: "SELECT count() FROM wanted", Tables: []planner.Table{{Name: "wanted", Keys: make([]uint64, 4<<20)}}}
	stall := testenv.Fault{Request: task, Kind: testenv.Stall, Point: testenv.Unsent}

	c := connect(t, dsn, config.Warehouse{StallTimeout: 2 * time.Second, Retries: 3})
	proxy.Plant(stall)
	if got, err := All(t.Context(), c, numbers(query)); !slices.Equal(got, []uint64{4 << 20}) || !proxy.Fired() {
		t.Errorf("after a stall: %v, %v", got, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, stall.Then = connect(t, dsn, config.Warehouse{}), cancel
	proxy.Plant(stall)
	if _, err := All(ctx, c, numbers(query)); !errors.Is(err, context.Canceled) {
		t.Errorf("with no deadline, cancelling gave %v", err)
	}
}

func TestSecondHostServesWhenTheFirstIsSilent(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	dsn, proxy := testenv.ClickHouseProxy(t, db.ReaderDSN)
	proxy.Plant(testenv.Fault{Request: testenv.Hello, Kind: testenv.Stall, Point: testenv.Unsent, Lasting: true})
	u, err := url.Parse(db.ReaderDSN)
	must(t, err)
	c := connect(t, strings.Replace(dsn, proxy.Address, proxy.Address+","+u.Host, 1)+"?dial_timeout=2s", config.Warehouse{Retries: 2})
	if got, err := keys(t.Context(), c, threeBlocks); len(got) != 6 || !slices.Contains(proxy.Requests(), testenv.Hello) {
		t.Errorf("got %v, %v; the first host saw %v", got, err, proxy.Requests())
	}
}
