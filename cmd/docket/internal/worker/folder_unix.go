//go:build unix

package worker

import (
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// lockFolder marks a run's folder as in use until the file is closed, or the worker dies.
func lockFolder(folder string) (*os.File, error) {
	// It gets its name only once it is locked, or a worker that is starting could take the folder for abandoned.
	lock, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err == nil {
		err = os.Rename(lock.Name(), filepath.Join(folder, lockFile))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// clearAbandoned clears up after this user's workers that died in mid-run.
func clearAbandoned(log *log.Logger) {
	entries, _ := os.ReadDir(os.TempDir()) // a run says so if the folder cannot be used
	for _, entry := range entries {
		folder := filepath.Join(os.TempDir(), entry.Name())
		if !strings.HasPrefix(entry.Name(), folderPrefix) || !isOwnFolder(entry) || !isAbandoned(folder) {
			continue
		}
		killUsersOf(folder)
		if err := removeFolder(folder); err != nil {
			log.Printf("Could not clear the folder of a worker that died: %v", err)
		}
	}
}

func isOwnFolder(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// isAbandoned reports whether a folder has a lock file that nobody holds. A folder that was
// kept for an undelivered result has no lock file, so it stays.
func isAbandoned(folder string) bool {
	lock, err := os.OpenFile(filepath.Join(folder, lockFile), os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer lock.Close()
	if syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		return false
	}
	_, err = os.Stat(lock.Name()) // its worker may just have removed it, and then let go
	return err == nil
}

// removeFolder removes a run's folder. The file with the token goes first, since a command can leave something that cannot be removed.
func removeFolder(folder string) error {
	return errors.Join(os.RemoveAll(filepath.Join(folder, configFile)), os.RemoveAll(folder))
}
