package sync

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	stdsync "sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ingeotec/acervo/catalog"
	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fanout"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/release"
)

// An examiner finds out whether a mirror's copies are sound. It writes nothing.
type examiner struct {
	target
	meter *meter
	// files holds, by localFile, the observations on what was read from a local mirror,
	// where one file may be linked into many releases.
	files stdsync.Map
}

type localFile struct {
	digest  digest.Digest
	version string
}

// A meter counts what is read back.
type meter struct{ files, bytes atomic.Int64 }

func (m *meter) Write(p []byte) (int, error) {
	m.bytes.Add(int64(len(p)))
	return len(p), nil
}

// verify reads a copy to its end, and gives a fault.Mismatch unless it has the wanted bytes.
func (m *meter) verify(r io.ReadCloser, want digest.Ref) error {
	defer r.Close()
	m.files.Add(1)
	hasher := digest.NewHasher()
	if _, err := fanout.Copy(io.LimitReader(r, want.Size+1), io.MultiWriter(hasher, m)); err != nil {
		return err
	}
	return hasher.Verify(want)
}

// An observation is a replica as it was found, with the problem if there is one.
type observation struct {
	catalog.Replica
	problem  string
	withheld error // why the mirror would not let it be read
}

const missing, wrongBytes = "is missing", "has wrong bytes"

// examine asks the mirror about some replicas of one release, and reads back
// those for which mustRead says that the listing is not proof enough.
func (e *examiner) examine(ctx context.Context, replicas []catalog.Replica, mustRead func(catalog.Replica, Copy) bool) ([]observation, error) {
	if len(replicas) == 0 {
		return nil, nil
	}
	copies, err := e.stat(ctx, replicas)
	if err != nil {
		return nil, err
	}
	observations := make([]observation, len(replicas))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i, r := range replicas {
		held, ok := copies[r.Path]
		switch {
		case !ok:
			observations[i] = observation{Replica: reset(r, catalog.Pending), problem: missing}
		case held.Size != r.Ref.Size:
			observations[i] = observation{Replica: reset(r, catalog.Damaged), problem: fmt.Sprintf("has %d bytes, not %d", held.Size, r.Ref.Size)}
		case held.CRC != nil && *held.CRC != r.Checksums.Whole():
			observations[i] = observation{Replica: reset(r, catalog.Damaged), problem: "has a wrong checksum"}
		case mustRead(r, held):
			group.Go(func() (err error) {
				observations[i], err = e.readBack(ctx, listed(r, held))
				if withheld, ok := errors.AsType[WithheldError](err); ok {
					observations[i] = observation{Replica: unread(r, held), withheld: withheld}
					return nil
				}
				return err
			})
		default:
			observations[i] = observation{Replica: listed(r, held)}
		}
	}
	return observations, group.Wait()
}

func (t target) stat(ctx context.Context, replicas []catalog.Replica) (map[string]Copy, error) {
	paths := make([]string, len(replicas))
	for i, r := range replicas {
		paths[i] = r.Path
	}
	return t.Stat(ctx, t.at(replicas[0].Release), paths)
}

func (e *examiner) readBack(ctx context.Context, r catalog.Replica) (observation, error) {
	local, file := e.About(e.collection).Local, localFile{r.Ref.Digest, r.Version}
	if value, ok := e.files.Load(file); ok {
		same := value.(observation)
		r.State = same.State
		r.Version = same.Version
		r.Verified = same.Verified
		r.Read = same.Read
		return observation{Replica: r, problem: same.problem}, nil
	}
	err := e.read(ctx, r)
	if errors.Is(err, fault.Mismatch) && !local {
		err = e.read(ctx, r) // the fault may have been the network's
	}
	if err != nil {
		o, err := observeFailure(r, err)
		if o.State == catalog.Damaged && local {
			e.files.Store(file, o)
		}
		return o, err
	}
	r.State = catalog.Verified
	r.Verified = new(time.Now())
	r.Read = new(time.Now())
	e.remember(r)
	return observation{Replica: r}, nil
}

// problemOf says what an error in reading a copy shows to be wrong with it, or
// returns "" if the fault lies elsewhere.
func problemOf(err error) string {
	switch {
	case errors.Is(err, fault.NotFound):
		return missing
	case errors.Is(err, fault.Mismatch):
		return fmt.Sprintf("%s (%v)", wrongBytes, err)
	case errors.Is(err, syscall.EIO):
		return "cannot be read from the disk"
	}
	return ""
}

// observeFailure turns an error in reading a replica into an observation on it, if it can.
func observeFailure(r catalog.Replica, err error) (observation, error) {
	switch problem := problemOf(err); problem {
	case "":
		return observation{}, err
	case missing:
		return observation{Replica: reset(r, catalog.Pending), problem: problem}, nil
	default:
		return observation{Replica: reset(r, catalog.Damaged), problem: problem}, nil
	}
}

// remember spares reading a verified file again under another name.
func (e *examiner) remember(r catalog.Replica) {
	if r.State == catalog.Verified && e.About(e.collection).Local {
		e.files.Store(localFile{r.Ref.Digest, r.Version}, observation{Replica: r})
	}
}

func (e *examiner) read(ctx context.Context, r catalog.Replica) error {
	copied, err := e.Open(ctx, e.at(r.Release), r.Path)
	if err != nil {
		return err
	}
	return e.meter.verify(release.Cancellable(ctx, copied), r.Ref)
}

// listed returns a replica whose copy has the right size, and the right checksum if it has one.
func listed(r catalog.Replica, held Copy) catalog.Replica {
	if !r.State.Sound() {
		r = reset(r, catalog.Stored)
	}
	r.Version = held.Version
	r.HasCRC = held.CRC != nil
	if r.HasCRC {
		r.State, r.Verified = catalog.Verified, new(time.Now())
	}
	return r
}

// unread returns a replica whose copy could not be read back. It counts as read
// all the same, or every scrub would spend its share of bytes on trying it.
func unread(r catalog.Replica, held Copy) catalog.Replica {
	if changed(r, held) {
		r = reset(r, catalog.Stored)
	}
	r = listed(r, held)
	r.Read = new(time.Now())
	return r
}

// reset returns a replica in a state, with no evidence.
func reset(r catalog.Replica, state catalog.State) catalog.Replica {
	r.State = state
	r.Version = ""
	r.HasCRC = false
	r.Verified = nil
	r.Read = nil
	return r
}

func replicasOf(observations []observation) []catalog.Replica {
	replicas := make([]catalog.Replica, len(observations))
	for i, o := range observations {
		replicas[i] = o.Replica
	}
	return replicas
}

// where returns the replicas that keep accepts.
func where(replicas []catalog.Replica, keep func(catalog.Replica) bool) []catalog.Replica {
	return slices.DeleteFunc(slices.Clone(replicas), func(r catalog.Replica) bool { return !keep(r) })
}
