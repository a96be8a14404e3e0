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

// An examiner weighs the evidence on a mirror's copies. It writes nothing.
type examiner struct {
	target
	meter *meter
	// files holds, by localFile, the verdicts on what was read from a local mirror,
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

// A verdict is a replica as it was found, with the problem if there is one.
type verdict struct {
	catalog.Replica
	problem  string
	withheld error // why the mirror would not let it be read
}

const missing, wrongBytes = "is missing", "has wrong bytes"

// examine asks the mirror about some replicas of one release, and reads back
// those for which doubt says that its word is not enough.
func (e *examiner) examine(ctx context.Context, replicas []catalog.Replica, doubt func(catalog.Replica, Copy) bool) ([]verdict, error) {
	if len(replicas) == 0 {
		return nil, nil
	}
	copies, err := e.stat(ctx, replicas)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(replicas))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for i, r := range replicas {
		held, ok := copies[r.Path]
		switch {
		case !ok:
			verdicts[i] = verdict{Replica: reset(r, catalog.Pending), problem: missing}
		case held.Size != r.Ref.Size:
			verdicts[i] = verdict{Replica: reset(r, catalog.Damaged), problem: fmt.Sprintf("has %d bytes, not %d", held.Size, r.Ref.Size)}
		case held.CRC != nil && *held.CRC != r.Checksums.Whole():
			verdicts[i] = verdict{Replica: reset(r, catalog.Damaged), problem: "has a wrong checksum"}
		case doubt(r, held):
			group.Go(func() (err error) {
				verdicts[i], err = e.readBack(ctx, listed(r, held))
				if withheld, ok := errors.AsType[WithheldError](err); ok {
					verdicts[i] = verdict{Replica: unread(r, held), withheld: withheld}
					return nil
				}
				return err
			})
		default:
			verdicts[i] = verdict{Replica: listed(r, held)}
		}
	}
	return verdicts, group.Wait()
}

func (t target) stat(ctx context.Context, replicas []catalog.Replica) (map[string]Copy, error) {
	paths := make([]string, len(replicas))
	for i, r := range replicas {
		paths[i] = r.Path
	}
	return t.Stat(ctx, t.at(replicas[0].Release), paths)
}

func (e *examiner) readBack(ctx context.Context, r catalog.Replica) (verdict, error) {
	local, file := e.About(e.collection).Local, localFile{r.Ref.Digest, r.Version}
	if value, ok := e.files.Load(file); ok {
		same := value.(verdict)
		r.State, r.Version, r.Verified, r.Read = same.State, same.Version, same.Verified, same.Read
		return verdict{Replica: r, problem: same.problem}, nil
	}
	err := e.read(ctx, r)
	if errors.Is(err, fault.Mismatch) && !local {
		err = e.read(ctx, r) // the fault may have been the network's
	}
	if err != nil {
		v, err := judge(r, err)
		if v.State == catalog.Damaged && local {
			e.files.Store(file, v)
		}
		return v, err
	}
	r.State, r.Verified, r.Read = catalog.Verified, new(time.Now()), new(time.Now())
	e.remember(r)
	return verdict{Replica: r}, nil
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

// judge turns an error in reading a replica into a verdict on it, if it can.
func judge(r catalog.Replica, err error) (verdict, error) {
	switch problem := problemOf(err); problem {
	case "":
		return verdict{}, err
	case missing:
		return verdict{Replica: reset(r, catalog.Pending), problem: problem}, nil
	default:
		return verdict{Replica: reset(r, catalog.Damaged), problem: problem}, nil
	}
}

// remember spares reading a verified file again under another name.
func (e *examiner) remember(r catalog.Replica) {
	if r.State == catalog.Verified && e.About(e.collection).Local {
		e.files.Store(localFile{r.Ref.Digest, r.Version}, verdict{Replica: r})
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
	if r.Version, r.HasCRC = held.Version, held.CRC != nil; r.HasCRC {
		r.State, r.Verified = catalog.Verified, new(time.Now())
	}
	return r
}

// unread returns a replica whose copy could not be read back. It has had its
// turn, so that it does not use up the share of every scrub.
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
	r.State, r.Version, r.HasCRC, r.Verified, r.Read = state, "", false, nil, nil
	return r
}

func replicasOf(verdicts []verdict) []catalog.Replica {
	replicas := make([]catalog.Replica, len(verdicts))
	for i, v := range verdicts {
		replicas[i] = v.Replica
	}
	return replicas
}

// where returns the replicas that keep accepts.
func where(replicas []catalog.Replica, keep func(catalog.Replica) bool) []catalog.Replica {
	return slices.DeleteFunc(slices.Clone(replicas), func(r catalog.Replica) bool { return !keep(r) })
}
