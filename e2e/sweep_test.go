package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"whrecon/internal/testenv"
)

// wire is the connection that a sweep breaks.
type wire string

const (
	nativeWire wire = "native"
	httpWire   wire = "http"
	s3Wire     wire = "s3"
)

// scene plays a command once under a trial, and checks what it left.
type scene func(*trial)

// TestFaultsAtEveryStage learns each command's requests from a clean run, and
// breaks them.
func TestFaultsAtEveryStage(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	var group sync.WaitGroup
	defer group.Wait()
	// Trials mostly wait, so more run at once than -parallel allows.
	turns := make(chan struct{}, 12)
	for name, prepare := range map[string]func(*testing.T, *testenv.Bucket) (*warehouse, scene){"drill": drillScene, "run": runScene, "redeliver": redeliverScene} {
		w, play := prepare(t, bucket)
		for _, over := range []wire{nativeWire, httpWire, s3Wire} {
			if !completeSweep && name == "run" && over == httpWire {
				continue // the dearest, and the other commands ask the same things over HTTP
			}
			// It is no subtest, so that -run can pick any one trial.
			clean := newTrial(w, bucket, over, plan{})
			play(clean)
			requests := clean.proxy.Requests()
			if len(requests) < 10 {
				t.Fatalf("%s over %s made only the requests %q", name, over, requests)
			}
			plans := plansFor(requests, len(name)+len(over))
			if !completeSweep {
				plans = sample(plans, name, over)
			}
			t.Logf("%s over %s: %d requests, %d trials", name, over, len(requests), len(plans))
			for _, p := range plans {
				group.Go(func() {
					turns <- struct{}{}
					defer func() { <-turns }()
					t.Run(fmt.Sprintf("%s/%s/%s/%s/%d/%s", name, over, p.name, strings.ReplaceAll(p.request, "/", ":"), p.after, p.point), func(t *testing.T) {
						play(newTrial(w.in(t), bucket, over, p))
					})
				})
			}
		}
	}
}

// The SDK then repeats the write, and is told that the name is taken.
func TestJournalWriteWhoseAnswerIsLostIsStillOurs(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	w, play := redeliverScene(t, bucket)
	for _, record := range []string{"claim", "outcome"} {
		play(newTrial(w, bucket, s3Wire, plan{ordeal{kind: testenv.Reset}, "PUT N/_journal/N/N.N." + record + ".json", 0, testenv.AnswerLost}))
	}
}
