package changes

import "whrecon/internal/planner"

const (
	// startSlack allows for a start that is computed from two clocks, in whole seconds.
	startSlack = 2
	// switchMemory is for how many calls a change of replica is taken as a sign of a load balancer.
	switchMemory = 24
)

// server is the one that answered. Times are in seconds since 1970.
type server struct {
	ID       string `json:"id"`
	Started  int64  `json:"started"`
	Modified int64  `json:"modified"`
	Now      int64  `json:"now"`
	// Switched counts down from the last time that another server answered.
	Switched int `json:"switched,omitempty"`
}

// next also tells whether block numbers may have been given out again. A server takes
// its counter from the parts that it finds when it starts. Replicas share one in Keeper.
func (s server) next(state planner.TableState, replicated bool) (next server, renumbered bool) {
	next = server{state.Server, state.Started, state.Modified, state.Now, max(0, s.Switched-1)}
	if s.ID != "" && s.ID != next.ID {
		next.Switched = switchMemory
		return next, !replicated
	}
	restarted := max(s.Started-next.Started, next.Started-s.Started) > startSlack
	return next, s.Modified != next.Modified || restarted && !replicated
}
