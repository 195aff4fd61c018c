package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// zooKeeperJar is where Debian's libzookeeper-java puts it.
const zooKeeperJar = "/usr/share/java/zookeeper.jar"

// keeperConfig gives an engine the shared ZooKeeper, under a replica name of its own.
func keeperConfig(t testing.TB) string {
	t.Helper()
	_, noJar := os.Stat(zooKeeperJar)
	_, noJava := exec.LookPath("java")
	needs(t, "install libzookeeper-java and default-jre-headless", errors.Join(noJar, noJava))
	port, err := sharedZooKeeper()
	must(t, err)
	return fmt.Sprintf(`<zookeeper><node><host>127.0.0.1</host><port>%d</port></node></zookeeper>
		<macros><shard>1</shard><replica>%s</replica></macros>
		<interserver_http_host>127.0.0.1</interserver_http_host><interserver_http_port>9009</interserver_http_port>`, port, freshName())
}

var sharedZooKeeper = sync.OnceValues(func() (port int, err error) {
	ctx := context.Background()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	address := listener.Addr().(*net.TCPAddr)
	dir, err := os.MkdirTemp("", "whrecon-zookeeper-")
	if err = errors.Join(err, listener.Close()); err != nil {
		return 0, err
	}
	config := fmt.Sprintf("dataDir=%s\nclientPortAddress=127.0.0.1\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\npreAllocSize=64\nmaxClientCnxns=0\n", dir, address.Port)
	if err := os.WriteFile(filepath.Join(dir, "zoo.cfg"), []byte(config), 0o600); err != nil {
		return 0, err
	}
	// The shell ends the server when its input closes, and so however the tests end.
	const script = `java -Xmx128m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$1" org.apache.zookeeper.server.ZooKeeperServerMain "$2/zoo.cfg" &
		read -r _; kill -9 $!; wait; rm -r "$2"`
	cmd := exec.CommandContext(ctx, "sh", "-c", script, "sh", zooKeeperJar, dir)
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	atExit(func() error { return errors.Join(lifeline.Close(), cmd.Wait()) })
	for range 1200 {
		if zooKeeperServes(ctx, address.String()) {
			return address.Port, nil
		}
		time.Sleep(50 * time.Millisecond)
	}
	return 0, errors.New("ZooKeeper did not start in a minute")
})

// zooKeeperServes asks for its status, since the port opens before it is ready.
func zooKeeperServes(ctx context.Context, address string) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return false
	}
	defer conn.Close()
	defer time.AfterFunc(time.Second, func() { _ = conn.Close() }).Stop()
	if _, err := io.WriteString(conn, "srvr"); err != nil {
		return false
	}
	status, _ := io.ReadAll(conn) // What came before an error is enough.
	return strings.Contains(string(status), "Mode: standalone")
}
