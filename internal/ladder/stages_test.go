package ladder

import (
	"errors"
	"strings"
	"testing"

	"whrecon/internal/recon"
)

// passNumbered marks every seventh event, and would keep a mark that an earlier one left in its place.
func passNumbered(out *stageOutput, number int) error {
	e := out.add(&recon.Event{Key: uint64(number), Rows: recon.Sides[[]recon.Row]{Sender: make([]recon.Row, 1)}})
	e.result.Unseen = e.result.Unseen || number%7 == 0
	return out.pass()
}

func TestTwoStagesKeepTheOrderAndStopAtAnError(t *testing.T) {
	t.Parallel()
	const events, never = 3 * stageRows * stageBatches, -1
	broken := errors.New("broken")
	for name, c := range map[string]struct {
		firstFails, secondFails, firstPanics int
		want                                 string
	}{
		"no error":         {never, never, never, ""},
		"the first fails":  {1000, never, never, "broken"},
		"the second fails": {never, 1000, never, "broken"},
		"the first panics": {never, never, 1000, "internal error: broken"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var passed, taken int
			err := inTwoStages(func(out *stageOutput) (err error) {
				for ; passed < events && err == nil; passed++ {
					switch passed {
					case c.firstFails:
						return broken
					case c.firstPanics:
						panic(broken)
					}
					err = passNumbered(out, passed)
				}
				return err
			}, func(e *classifiedEvent) error {
				if e.event.Key != uint64(taken) || e.result.Unseen != (taken%7 == 0) {
					t.Errorf("event %d came in place %d, unseen: %v", e.event.Key, taken, e.result.Unseen)
				}
				if taken == c.secondFails {
					return broken
				}
				taken++
				return nil
			})
			switch {
			case c.want == "" && (err != nil || taken != events):
				t.Errorf("%d of %d events were taken: %v", taken, events, err)
			case c.want != "" && (err == nil || !strings.HasPrefix(err.Error(), c.want) || passed == events):
				t.Errorf("%d events were passed, with the error %v", passed, err)
			}
		})
	}
}
