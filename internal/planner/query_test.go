package planner

import (
	"testing"

	"whrecon/internal/recon"
)

func wantTargetForEachColumn[T any](t *testing.T, q Query[T]) {
	t.Helper()
	columns := lex(string(q.SQL)).after("SELECT").before("FROM", "UNION").list()
	if len(columns) != len(q.Targets) {
		t.Errorf("%d targets for the %d columns %s", len(q.Targets), len(columns), columns)
	}
}

// These queries take their columns from a file, so the compiler cannot count them.
func TestFixedQueriesScanEachColumn(t *testing.T) {
	const side = recon.Sender
	p, view := pairFixture{}.mustPlan(t), dayView()
	scope, oneSided := Scope{View: view}, pairFixture{only: side}.mustPlan(t)
	wantTargetForEachColumn(t, Settings(nil))
	wantTargetForEachColumn(t, TableInfo(TablePattern{}))
	wantTargetForEachColumn(t, Columns(TableName{}))
	wantTargetForEachColumn(t, HashProbe())
	wantTargetForEachColumn(t, p.EstimateCardinality(side, view))
	wantTargetForEachColumn(t, p.DistinctKeys(side, scope, OfIDs))
	wantTargetForEachColumn(t, p.AntiJoinByVersion(scope, side, nil))
	wantTargetForEachColumn(t, p.Repeats(side, scope))
	wantTargetForEachColumn(t, p.AntiJoin(scope))
	wantTargetForEachColumn(t, p.AntiJoinCurrent(scope, nil))
	wantTargetForEachColumn(t, p.RemoteAntiJoin(RemoteJoin{Scope: scope, From: side, Current: true}, make(KeyBatch, 5)))
	wantTargetForEachColumn(t, p.Superseded(side, scope, SettledEvents{}))
	wantTargetForEachColumn(t, p.CountByStatus(scope, false, 1))
	wantTargetForEachColumn(t, p.Unmapped(side, view))
	wantTargetForEachColumn(t, p.SampleStats(side, daySpans, 1))
	wantTargetForEachColumn(t, oneSided.Blocks(scope, false))
	wantTargetForEachColumn(t, oneSided.ClickSketch(scope, 1))
}
