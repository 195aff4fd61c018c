package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"
)

const s3StartTimeout = time.Minute

// superviseScript runs a server until standard input closes, which the kernel
// sees to even when the test binary is killed, and then removes the server's files.
const superviseScript = `
trap '' INT TERM PIPE
dir=$1; shift
exec 3<&0
"$@" & server=$!
{ read -r _ <&3; kill -9 $server; } >/dev/null 2>&1 & watcher=$!
wait $server
kill -9 $watcher 2>/dev/null
rm -rf "$dir"
`

var sharedS3 = sync.OnceValues(func() (*s3Server, error) {
	program, err := installVersity()
	if err != nil {
		return nil, err
	}
	return startS3(program)
})

// startS3 runs Versity's gateway over a temporary folder, with random keys.
func startS3(program string) (*s3Server, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "whrecon-s3-")
	if err != nil {
		return nil, err
	}
	server := &s3Server{endpoint: "http://" + address, accessKey: rand.Text(), secretKey: rand.Text()}
	// With these two flags the gateway keeps connections open, and refuses an unknown key, as AWS does.
	cmd := exec.CommandContext(context.Background(), "sh", "-c", superviseScript, "sh", dir,
		program, "--port", address, "--keep-alive", "--iam-dir", dir, "--quiet", "posix", dir)
	cmd.Env = []string{
		"GOGC=400",
		"PATH=" + os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true",
		"ROOT_ACCESS_KEY_ID=" + server.accessKey, "ROOT_SECRET_ACCESS_KEY=" + server.secretKey,
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	var log []byte
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		out, err := cmd.CombinedOutput()
		log = fmt.Append(out[max(0, len(out)-4000):], err)
	}()
	stop := func() error {
		_ = stdin.Close() // Already closed if the server has ended.
		<-ended
		return nil
	}
	if err := awaitS3(server, ended); err != nil {
		_ = stop()
		return nil, fmt.Errorf("%w\n%s", err, log)
	}
	atExit(stop)
	return server, nil
}

func awaitS3(server *s3Server, ended <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(context.Background(), s3StartTimeout)
	defer cancel()
	for {
		err := server.createBucket(ctx, freshName())
		if err == nil {
			return nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ended:
			return errors.New("the S3 server ended at once")
		case <-ctx.Done():
			return fmt.Errorf("the S3 server was not ready in %s: %w", s3StartTimeout, err)
		}
	}
}

func freeAddress() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
