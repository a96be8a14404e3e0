package testbed

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// PgBouncer starts the real pooler before a Database until the test ends, and
// returns its URL. settings are more lines for its [pgbouncer] section.
func PgBouncer(t testing.TB, database, settings string) string {
	t.Helper()
	program := Tool(t, "pgbouncer")
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	server, err := pgconn.ParseConfig(database)
	check(err)
	ports, err := freePorts(1)
	check(err)
	if os.Geteuid() == 0 {
		settings += "\nuser = nobody" // it refuses to run as root
	}
	network, socket := pgconn.NetworkAddress(server.Host, server.Port)
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	check(os.WriteFile(file, fmt.Appendf(nil, `[databases]
acervo = host=127.0.0.1 port=%d dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
%s
`, relay(t, network, socket), server.Database, server.User, ports[0], settings), 0o600))

	pooler := exec.Command(program, file)
	check(pooler.Start())
	t.Cleanup(func() {
		_ = pooler.Process.Kill()
		_ = pooler.Wait()
	})
	address := "127.0.0.1:" + ports[0]
	conn, err := backoff.Retry(t.Context(), func() (net.Conn, error) { return net.Dial("tcp", address) },
		backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	check(err)
	check(conn.Close())
	return "postgres://acervo@" + address + "/acervo?sslmode=disable"
}

// relay offers a socket that only this process may reach on a loopback port, and returns the port.
func relay(t testing.TB, network, socket string) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	pump := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, socket)
			if err != nil {
				_ = client.Close()
				continue
			}
			go pump(server, client)
			go pump(client, server)
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}
