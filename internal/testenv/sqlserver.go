package testenv

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const adminUser, adminPassword = "admin", "admin-of-the-tests"

// sqlServer is a PostgreSQL or a MariaDB on loopback.
type sqlServer struct {
	scheme, address, dir string
	admin                *sql.DB
}

func (s *sqlServer) certificate() string { return filepath.Join(s.dir, "server.crt") }

// needs skips a test whose server is not installed, or fails it in CI.
func needs(t testing.TB, advice string, absent error) {
	t.Helper()
	SkipIfShort(t)
	if absent == nil {
		return
	}
	if os.Getenv("CI") == "" {
		t.Skip(advice)
	}
	t.Fatalf("%s: %v", advice, absent)
}

// startSQLServer runs a script that sets up a server in the current folder and starts it in the background,
// on the port $1. The server gets the signal when the tests end, however they do.
func startSQLServer(scheme, script, signal string, connect func(address string) (*sql.DB, error), args ...string) (*sqlServer, error) {
	ctx := context.Background()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &sqlServer{scheme: scheme, address: listener.Addr().String()}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	s.dir, err = os.MkdirTemp("", "whrecon-"+scheme+"-")
	if err = errors.Join(err, listener.Close()); err != nil {
		return nil, err
	}
	script = fmt.Sprintf("exec >log 2>&1\n%s\nread -r _; kill -%s $!; wait; rm -r \"$PWD\"", script, signal)
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", script, "sh", port}, args...)...)
	// In a group of its own the shell outlives a Ctrl-C, and cleans up.
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(writeCertificate(s.dir), dropRoot(cmd)); err != nil {
		return nil, err
	}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	atExit(func() error { return errors.Join(lifeline.Close(), cmd.Wait()) })
	if s.admin, err = connect(s.address); err != nil {
		return nil, err
	}
	atExit(s.admin.Close)
	for range 1200 {
		if err = s.admin.PingContext(ctx); err == nil {
			return s, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	log, _ := os.ReadFile(filepath.Join(s.dir, "log")) // With no log, the error is all there is to show.
	return nil, fmt.Errorf("the %s server did not start in a minute: %w\n%s", scheme, err, log)
}

// dropRoot gives the command and its folder to "nobody", since PostgreSQL refuses to run as root.
func dropRoot(cmd *exec.Cmd) error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, badUID := strconv.Atoi(nobody.Uid)
	gid, badGID := strconv.Atoi(nobody.Gid)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return errors.Join(badUID, badGID, filepath.WalkDir(cmd.Dir, func(path string, _ os.DirEntry, err error) error {
		return errors.Join(err, os.Chown(path, uid, gid))
	}))
}

// writeCertificate writes server.crt, which signs itself, and server.key.
func writeCertificate(dir string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "whrecon's tests"
	certificate, badCertificate := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	private, badKey := x509.MarshalPKCS8PrivateKey(key)
	write := func(name, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	return errors.Join(badCertificate, badKey, write("server.crt", "CERTIFICATE", certificate), write("server.key", "PRIVATE KEY", private))
}
