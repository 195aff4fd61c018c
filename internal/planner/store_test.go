package planner

import (
	"fmt"
	"slices"
	"testing"

	"whrecon/internal/recon"
)

const someColumns = "`id` String, `click` String, `at` DateTime, `n` UInt8, `user` UInt64, `pk` UInt64, `own` UUID DEFAULT generateUUIDv4(), " +
	"`hashed` UInt64 MATERIALIZED cityHash64(id), `upper_id` String ALIAS upper(id), `brief` String TTL at + toIntervalDay(1), " +
	"`found` String, INDEX i found TYPE bloom_filter GRANULARITY 1, INDEX j id TYPE minmax GRANULARITY 1"

// storing is a receiver whose table has someColumns, behind some views.
func storing(engine, key, rest, id string, views ...string) *Plan {
	full := fmt.Sprintf("%s ORDER BY (%s) %s SETTINGS index_granularity = 8192", engine, key, rest)
	store := Store{Definition: Definition{
		Engine: engine, EngineFull: full, SortingKey: key, PrimaryKey: key, Create: "CREATE TABLE d.t (" + someColumns + ") ENGINE = " + full,
	}}
	for _, query := range views {
		store.Path = append(store.Path, Definition{Engine: "View", Select: query})
	}
	schema := Schema{Behind: []Store{store}, Roles: map[recon.Role][]Expression{
		recon.EventID: {{SQL: recon.SQL(id)}}, recon.ClickID: {{SQL: "click"}}, recon.OccurredAt: {{SQL: "at"}},
	}}
	p := &Plan{Rules: recon.Rules{Compared: recon.Roles{recon.EventID, recon.OccurredAt, recon.ClickID}}}
	p.sides.Receiver = &projection{schema: schema}
	return p
}

func TestMergeKey(t *testing.T) {
	for _, c := range []struct {
		key, id string
		views   []string
		merges  bool
		roles   recon.Roles
	}{
		{key: "id", id: "id"},
		{key: "toDate(at), `id`", id: "id"},
		{key: "sipHash128(click, id)", id: "id"},
		{key: "hashed", id: "id"},
		{key: "id", id: "upper_id"},
		{key: "click, id", id: "concat(click, ', n', id)"},
		{key: "trimBoth(id)", id: "trimBoth( id )"},
		{key: "click, own", id: "id"},
		{key: "pk", id: "id"},
		{key: "id", id: "txid", views: []string{"SELECT x AS txid FROM d.v", "SELECT lower(q.id) AS id, id AS x FROM d.t AS q"}},
		{key: "id", id: "txid", views: []string{"SELECT any(id) AS txid FROM d.t GROUP BY id"}},
		{key: "click", id: "id", merges: true, roles: recon.Roles{recon.ClickID}},
		{key: "at, cityHash64(click)", id: "id", merges: true, roles: recon.Roles{recon.OccurredAt, recon.ClickID}},
		{key: "toDate(at), click", id: "concat(click, id)", merges: true, roles: recon.Roles{recon.ClickID}},
		{key: "user", id: "id", merges: true},
		{key: "xxHash32(id)", id: "id", merges: true},
		{key: "cityHash64(id) % 16", id: "id", merges: true},
		{key: "coalesce(found, id)", id: "id", merges: true},
		{key: "", id: "id", merges: true},
		{key: "found", id: "found", views: []string{"SELECT * REPLACE (user AS found) FROM d.t"}, merges: true},
	} {
		roles, merges := storing("ReplacingMergeTree", c.key, "", c.id, c.views...).MergeKey()
		if merges != c.merges || !slices.Equal(roles, c.roles) {
			t.Errorf("key %q, ID %q: got %v by %v, want %v by %v", c.key, c.id, merges, roles, c.merges, c.roles)
		}
	}
	if _, merges := storing("MergeTree", "click", "", "id").MergeKey(); merges {
		t.Error("a plain MergeTree merges events")
	}
}

func TestIndexedIDPart(t *testing.T) {
	for _, c := range []struct {
		key, id string
		want    bool
	}{
		{"id", "id", true},
		{"toDate(at), n, id", "id", true},
		{"at", "found", true},
		{"at, id", "id", false},
		{"cityHash64(id)", "id", false},
		{"id", "lower(id)", false},
	} {
		if _, got := storing("MergeTree", c.key, "", c.id).sides.Receiver.indexedIDPart(); got != c.want {
			t.Errorf("key %q, ID %q: got %v", c.key, c.id, got)
		}
	}
}

func TestTTLsThatRemoveAnEvent(t *testing.T) {
	for _, c := range []struct {
		ttl, id string
		want    []string
	}{
		{"", "id", nil},
		{"", "lower(brief)", []string{"at + toIntervalDay(1)"}},
		{"TTL at + 1 TO DISK 'a, b', at + 2 RECOMPRESS CODEC(ZSTD(1)), at + 3 TO VOLUME 'c'", "id", nil},
		{"TTL at + 1 WHERE n IN (1, 2), addDays(at, 2)", "id", []string{"at + 1", "addDays(at, 2)"}},
		{"TTL at + 1 GROUP BY click SET n = max(n), at = min(at), at + 2", "id", []string{"at + 1", "at + 2"}},
		{"TTL at + 1 GROUP BY click, id SET n = max(n), at + 2", "id", []string{"at + 2"}},
		{"TTL at + 1 GROUP BY click, at + 2", "id", []string{"at + 1", "at + 2"}},
	} {
		var got []string
		for _, rule := range storing("MergeTree", "click, id", c.ttl, c.id).TTLs(recon.Receiver) {
			got = append(got, rule.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q, ID %q: got %q, want %q", c.ttl, c.id, got, c.want)
		}
	}
}

func TestSimpleViews(t *testing.T) {
	for query, want := range map[string]bool{
		"SELECT * FROM d.t": true,
		"SELECT * EXCEPT n FROM d.`a b` AS q FINAL PREWHERE n = 1 WHERE id != 'GROUP BY' ORDER BY at ASC": true,
		"SELECT id FROM d.t WHERE id IN (SELECT id FROM d.u GROUP BY id) SETTINGS final = 1":              true,
		"SELECT DISTINCT id FROM d.t":                        false,
		"SELECT id FROM d.t WHERE n GROUP BY id":             false,
		"SELECT id FROM d.t ORDER BY at DESC LIMIT 1 BY id":  false,
		"SELECT id FROM d.t INNER JOIN d.u USING (id)":       false,
		"SELECT id FROM d.t, d.u":                            false,
		"SELECT id FROM d.t WHERE n UNION ALL SELECT 'a'":    false,
		"SELECT id, row_number() OVER () AS n FROM d.t":      false,
		"SELECT id FROM (SELECT id FROM d.t)":                false,
		"SELECT id FROM merge('d', 't')":                     false,
		"WITH 1 AS n SELECT id FROM d.t":                     false,
		"SELECT id FROM d.t SETTINGS apply_deleted_mask = 0": false,
		"SELECT 1": false,
	} {
		if got := (Definition{Select: query}).View().Simple; got != want {
			t.Errorf("%s: simple is %v", query, got)
		}
	}
}

func TestLenient(t *testing.T) {
	types := map[string]string{"s": "LowCardinality(String)", "n": "UInt32"}
	for sql, want := range map[string]string{
		"toUInt64(s) + toUInt64(n)":                    "toUInt64OrZero(s) + toUInt64(n)",
		"toDateTime64(`s`, 3, 'toDate(s)')":            "toDateTime64OrZero(`s`, 3, 'toDate(s)')",
		"toUUID(JSONExtractString(s, 'id'))":           "toUUIDOrZero(JSONExtractString(s, 'id'))",
		"toInt64(length(s)) >= toInt64OrNull(s) * 1.5": "toInt64(length(s)) >= toInt64OrNull(s) * 1.5",
	} {
		if got := lenient(lex(sql), types).String(); got != want {
			t.Errorf("%s became %s", sql, got)
		}
	}
}
