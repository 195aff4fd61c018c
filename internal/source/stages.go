package source

import (
	"context"
	"sync"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
)

// addStages lets a hop's search reach the funnel's other stages. Each is opened
// only when it is first searched, so a hop that loses nothing never reads them.
func (s *Source) addStages(ctx context.Context, warehouse config.Warehouse) {
	hop := s.Pair.Hop
	if hop == nil {
		return
	}
	for _, pair := range hop.Later {
		s.Conns.Later = append(s.Conns.Later, s.stage(ctx, warehouse, pair, recon.Receiver))
	}
	for _, pair := range hop.Earlier {
		s.Conns.Earlier = append(s.Conns.Earlier, s.stage(ctx, warehouse, pair, recon.Sender))
	}
}

// stage returns the stage that is one side of a pair.
func (s *Source) stage(ctx context.Context, warehouse config.Warehouse, pair config.Pair, side recon.Side) exec.Stage {
	i := len(s.stages)
	s.stages = append(s.stages, nil)
	return exec.Stage{Name: *pair.Hop.Stages.Of(side), Open: sync.OnceValues(func() (opened exec.OpenPair, err error) {
		if s.stages[i], err = Open(ctx, warehouse, pair); err != nil {
			return opened, err
		}
		opened.Conns = s.stages[i].Conns
		opened.Plan, err = Inspect(ctx, opened.Conns, s.stages[i].Pair)
		return opened, err
	})}
}
