package postgres

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/base/fault"
)

const oldestMajor = 14

// searchPath lists where servers are installed, or only ACERVO_POSTGRES_BIN.
func searchPath() []string {
	if dir := os.Getenv("ACERVO_POSTGRES_BIN"); dir != "" {
		return []string{dir}
	}
	home, _ := os.UserHomeDir()
	return append(filepath.SplitList(os.Getenv("PATH")),
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql@*/bin", "/usr/local/opt/postgresql@*/bin",
		"/opt/acervo/postgres/bin", filepath.Join(home, ".cache/acervo/postgres/bin"))
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// installed returns the folder of each major version's binaries.
func installed() map[int]string {
	dirs := map[int]string{}
	for _, pattern := range searchPath() {
		servers, _ := filepath.Glob(filepath.Join(pattern, "postgres"))
		for _, server := range servers {
			// A link on the PATH need not have the other programs beside it.
			server, _ = filepath.EvalSymlinks(server)
			output, _ := exec.Command(server, "--version").Output()
			if match := versionPattern.FindSubmatch(output); match != nil {
				if major, _ := strconv.Atoi(string(match[1])); major >= oldestMajor && dirs[major] == "" {
					dirs[major] = filepath.Dir(server)
				}
			}
		}
	}
	return dirs
}

// binariesFor finds the major version that made a cluster, or the newest one
// if there is no cluster yet.
func binariesFor(cluster string) (string, error) {
	dirs := installed()
	majors := slices.Sorted(maps.Keys(dirs))
	version, err := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(majors) > 0:
		return dirs[majors[len(majors)-1]], nil
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.Unavailable.Errorf("PostgreSQL %d or later is not installed; install it with `apt install postgresql`, "+
			"`dnf install postgresql-server`, `brew install postgresql@17` or `conda install -c conda-forge postgresql`, "+
			"or set ACERVO_DATABASE_URL to use a server", oldestMajor)
	case err != nil:
		return "", err
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(version)))
	if dirs[major] == "" {
		return "", fault.Unavailable.Errorf("%s was made by PostgreSQL %[2]d, and the versions installed are %[3]v; "+
			"install it with `apt install postgresql-%[2]d` or `conda install -c conda-forge postgresql=%[2]d`, "+
			"or set ACERVO_POSTGRES_BIN to its bin folder", cluster, major, majors)
	}
	return dirs[major], nil
}
