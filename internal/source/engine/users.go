package engine

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
)

const (
	adminUser  = "whrecon"
	readerUser = "reader"
)

// User is a login with a settings profile of its own and a random password.
type User struct {
	Name     string
	Settings map[string]string
	// Grants are what follows GRANT, such as "SELECT ON dwh.*".
	Grants []string
}

type account struct {
	User
	password string
}

// PasswordHash is what the config holds, so that no password is written to disk.
func (a account) PasswordHash() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(a.password))) }

func newAccounts(settings map[string]string, extra []User) (map[string]account, error) {
	readOnly := map[string]string{"readonly": "1"}
	maps.Copy(readOnly, settings)
	users := append([]User{
		{Name: adminUser, Settings: settings, Grants: []string{"ALL ON *.*"}},
		{Name: readerUser, Settings: readOnly, Grants: []string{"SELECT ON *.*"}},
	}, extra...)
	accounts := make(map[string]account, len(users))
	for _, u := range users {
		if _, taken := accounts[u.Name]; taken || u.Name == "default" {
			return nil, fmt.Errorf("the user name %q is taken", u.Name)
		}
		// ClickHouse gives every right to a user whose grants are not listed.
		if len(u.Grants) == 0 {
			return nil, fmt.Errorf("the user %q has no grants", u.Name)
		}
		accounts[u.Name] = account{User: u, password: rand.Text()}
	}
	return accounts, nil
}
