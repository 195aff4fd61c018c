package changes

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"whrecon/internal/planner"
)

// listing reads parts spelled as name:rows or name:rows:hash. Each first expires at 100.
func listing(text string) (listed []planner.ActivePart) {
	for item := range strings.FieldsSeq(text) {
		fields := append(strings.Split(item, ":"), "")
		rows, _ := strconv.ParseUint(fields[1], 10, 64)
		listed = append(listed, planner.ActivePart{Name: fields[0], Rows: rows, Hash: fields[2], Due: 100})
	}
	return listed
}

func TestFollow(t *testing.T) {
	const two = "a_1_5_1:50:x a_6_6_0:10:y"
	const both = "a_1_5_1 a_6_6_0"
	replacing, shared := rules{replaces: true}, rules{replaces: true, shared: true}
	for name, c := range map[string]struct {
		rules                      rules
		before, now, inserts, lost string
		added                      uint64
	}{
		"insert":                     {before: two, now: two + " a_7_7_0:3:z", added: 3},
		"merge":                      {before: two, now: "a_1_6_2:60:z"},
		"insert and merge":           {before: two, now: "a_1_7_2:63:z", added: 3},
		"insert that adds no row":    {before: two, now: "a_1_7_2:60:z", lost: both},
		"merge that removes a row":   {before: two, now: "a_1_6_2:59:z", lost: both},
		"mutation of one part":       {before: two, now: "a_1_5_1_7:50:x a_6_6_0_7:10:z", lost: "a_6_6_0"},
		"mutation with no hashes":    {before: "a_1_5_1:50", now: "a_1_5_1_7:50", lost: "a_1_5_1"},
		"mutation and merge":         {before: two, now: "a_1_8_2_7:63:z", lost: both},
		"merge after an old one":     {before: "a_1_5_1_6:50:x a_7_7_0:10:y", now: "a_1_8_2_6:63:z", added: 3},
		"reload":                     {before: two, now: "a_7_8_1:60:z", lost: both},
		"same name, other rows":      {before: two, now: "a_1_5_1:50:z a_6_6_0:10:y", lost: "a_1_5_1"},
		"same blocks, lower level":   {before: two, now: "a_1_7_1:63:z", lost: both},
		"other partition":            {before: two, now: "b_1_7_2:63:z", lost: both},
		"emptied":                    {before: two, now: "a_1_5_2:0:z a_6_6_0:10:y", lost: "a_1_5_1"},
		"patch":                      {before: two + " b_7_7_0:1:w", now: two + " b_7_7_0:1:w patch-f0-a_9_9_0_8:1:z", lost: both},
		"unreadable name":            {before: "odd:5", now: "odd:5 other:1", added: 1},
		"restart":                    {rules: rules{renumbered: true}, before: two, now: two},
		"restart with no hashes":     {rules: rules{renumbered: true}, before: "a_1_5_1:50", now: "a_1_5_1:50", lost: "a_1_5_1"},
		"restart and merge":          {rules: rules{renumbered: true}, before: two, now: "a_1_7_2:63:z", lost: both},
		"TTL that is not due":        {rules: rules{expiry: planner.ExpiresWhenDue, now: 99}, before: two, now: "a_1_7_2:63:z", added: 3},
		"TTL that is due":            {rules: rules{expiry: planner.ExpiresWhenDue, now: 100}, before: two, now: "a_1_7_2:63:z", lost: both},
		"TTL of a column":            {rules: rules{expiry: planner.ExpiresAnyTime}, before: two, now: "a_1_6_2:60:z", lost: both},
		"replacing merge":            {rules: replacing, before: two, now: "a_1_6_2:60:z"},
		"insert of unknown size":     {rules: replacing, before: two, now: "a_1_7_2:63:z", lost: both},
		"insert that replaced none":  {rules: replacing, before: two, now: "a_1_7_2:63:z", inserts: "a_7_7_0:3 a_1_5_1:50", added: 3},
		"insert that replaced one":   {rules: replacing, before: two, now: "a_1_7_2:63:z", inserts: "a_7_7_0:4 a_7_7_1:3", lost: both},
		"one of two inserts unknown": {rules: shared, before: two, now: "a_1_8_2:63:z", inserts: "a_8_8_0:3", lost: both},
		"block of another partition": {rules: shared, before: two, now: "a_1_8_2:63:z", inserts: "b_7_7_0:9 a_8_8_0:3", added: 3},
		"the same on a replica":      {rules: replacing, before: two, now: "a_1_8_2:63:z", inserts: "b_7_7_0:9 a_8_8_0:3", lost: both},
		"block that came late":       {rules: replacing, before: "a_1_5_1:50:x a_7_7_0:10:y", now: "a_1_7_2:60:z", lost: "a_1_5_1 a_7_7_0"},
	} {
		c.rules.inserts = map[int64]map[string]uint64{}
		for _, p := range listing(c.inserts) {
			c.rules.addInsert(p.Name, p.Rows)
		}
		d := c.rules.follow(partsOf(listing(c.before)), partsOf(listing(c.now)))
		var lost []string
		for _, p := range d.lost {
			lost = append(lost, p.Name)
		}
		if got := strings.Join(lost, " "); got != c.lost || got == "" && d.added != c.added {
			t.Errorf("%s: lost %q and added %d, want %q and %d", name, got, d.added, c.lost, c.added)
		}
	}
}

func TestMergedPartInheritsItsHours(t *testing.T) {
	before, now := partsOf(listing("a_1_1_0:1 a_2_2_0:1 a_3_3_0:1")), partsOf(listing("a_1_3_1:3"))
	before[0].span, before[2].span = span{30, 40}, span{10, 20}
	if (rules{}).follow(before, now); now[0].span != (span{10, 40}) {
		t.Errorf("got %v, want 10 to 40", now[0].span)
	}
}

func TestMarkerIsBounded(t *testing.T) {
	var parts []part
	for i := range maxParts + 1 {
		parts = append(parts, part{Name: fmt.Sprint(i), span: span{1, int64(i + 1)}})
	}
	if kept, left := bounded(parts); len(kept) != maxParts || len(left) != 1 || left[0].Name != "0" {
		t.Errorf("kept %d parts and left %v, want all but the oldest", len(kept), left)
	}
	if h := (hours{}).moved(at(0), at(maxHours+5)); len(h.Values) != maxHours || !h.Start.Equal(at(5)) {
		t.Errorf("kept %d hours from %v, want all but the first 5", len(h.Values), h.Start)
	}
}

func TestServerNext(t *testing.T) {
	before := server{ID: "a", Started: 100, Modified: 50}
	for name, c := range map[string]struct {
		state                            planner.TableState
		replicated, renumbered, switched bool
	}{
		"same":            {state: planner.TableState{Server: "a", Started: 101, Modified: 50}},
		"restart":         {state: planner.TableState{Server: "a", Started: 200, Modified: 50}, renumbered: true},
		"replica restart": {state: planner.TableState{Server: "a", Started: 200, Modified: 50}, replicated: true},
		"created again":   {state: planner.TableState{Server: "a", Started: 100, Modified: 60}, replicated: true, renumbered: true},
		"other server":    {state: planner.TableState{Server: "b", Started: 100, Modified: 50}, renumbered: true, switched: true},
		"other replica":   {state: planner.TableState{Server: "b", Started: 7, Modified: 8}, replicated: true, switched: true},
	} {
		if next, renumbered := before.next(c.state, c.replicated); renumbered != c.renumbered || next.Switched > 0 != c.switched {
			t.Errorf("%s: got %+v, renumbered %t", name, next, renumbered)
		}
	}
}
