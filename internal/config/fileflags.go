package config

import "whrecon/internal/recon"

// Bare is the config of a drill that has none: one pair, whose sides flags will give.
func Bare() *Config {
	pair := defaultPair
	pair.Name = "files"
	return &Config{Warehouse: defaultWarehouse, Pairs: []Pair{pair}}
}

// UseFile points a side at other files. A side that was a table starts afresh,
// since its columns and filter are the table's.
func (s *Side) UseFile(path string) error {
	if _, err := parseFilePath(path); err != nil {
		return err
	}
	if s.File == nil {
		*s = Side{File: &File{}}
	}
	s.File.Path, s.File.Label, s.File.FromFlag = path, path, true
	return nil
}

// SetZone sets the pair's time zone from a flag.
func (p *Pair) SetZone(name string) (err error) {
	p.Zone, err = parseZone(name)
	return err
}

// AddIgnored adds a role from a flag to those that are not compared.
func (p *Pair) AddIgnored(name string) error {
	role, err := parseIgnored(name, p.Roles().Names())
	if err == nil && !p.Ignore.Has(role) {
		p.Ignore = append(p.Ignore, role)
	}
	return err
}

// Files returns the sides that are kept in files.
func (p *Pair) Files() []recon.Side {
	var sides []recon.Side
	for _, side := range recon.BothSides {
		if p.Sides.Of(side).File != nil {
			sides = append(sides, side)
		}
	}
	return sides
}
