package config

import "whrecon/internal/recon"

var dsnField = field[Side]{"dsn", func(v value, s *Side) (err error) {
	s.DSN, err = readTemplate(v)
	if err == nil && s.DSN.isLiteral() {
		_, err = s.DSN.resolveDSN()
	}
	return err
}}

func (t Template) resolveDSN() (recon.Secret, error) {
	text, err := t.Resolve()
	if err != nil {
		return text, err
	}
	dsn, err := parseDSN(text.Reveal())
	if err != nil {
		return dsn, t.Errorf("%w", err)
	}
	return dsn, nil
}

// For returns how to reach the server of a side or of the delivery log: by its
// own DSN if it has one, and with the warehouse's limits.
func (w Warehouse) For(side recon.Side, conf Side) (Warehouse, error) {
	var err error
	if conf.DSN.IsSet() {
		w.Owner = side
		if w.DSN, err = conf.DSN.resolveDSN(); err != nil {
			return w, err
		}
	}
	switch inClickHouse := w.Dialect() == recon.ClickHouse; {
	case inClickHouse && conf.Zone != nil:
		err = recon.Usagef("%s.timezone: is for a file, or a table in PostgreSQL or MySQL; remove it", side)
	case !inClickHouse && conf.Final != nil:
		err = recon.Usagef("%s.final: is for a table in ClickHouse; remove it", side)
	case !inClickHouse && side == recon.DeliveryLog:
		err = ErrLogOutsideClickHouse
	}
	return w, err
}

// ErrLogOutsideClickHouse refuses a delivery log that is in another database.
var ErrLogOutsideClickHouse = recon.Usagef("delivery_log: it must be in ClickHouse, not in PostgreSQL or MySQL; give it a dsn that names a ClickHouse server, or remove it")

// DSNKey names the key that gave the DSN.
func (w Warehouse) DSNKey() string {
	if w.Owner == "" {
		return dsnKey
	}
	return string(w.Owner) + ".dsn"
}

// checkWarehouse asks for the warehouse's DSN only if some table is there.
func (c *Config) checkWarehouse() error {
	for _, pair := range c.Pairs {
		for _, side := range recon.BothSides {
			if c.Warehouse.DSN.Reveal() == "" && pair.inWarehouse(side) {
				return recon.Usagef("%s: missing; set it or %s to a DSN like %s, or give %s a dsn of its own",
					dsnKey, DSNVariable, exampleDSN, pair.Key(string(side)))
			}
		}
	}
	return nil
}

func (p *Pair) inWarehouse(side recon.Side) bool {
	if s := p.Sides.Of(side); s.File == nil {
		return p.Has(side) && !s.DSN.IsSet()
	}
	// A log cannot be beside a sender that is a file.
	return side == recon.Sender && p.DeliveryLog != nil && !p.DeliveryLog.DSN.IsSet()
}
