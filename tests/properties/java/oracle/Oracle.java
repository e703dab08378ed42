import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.sosy_lab.sv_benchmarks.Verifier;

/**
 * Answers each line of a file with one line. For `all CLASS`, that is how its runs on short lists of choices end, and the
 * heaps at its loops. For `one CLASS CHOICES...`, it is how that run ends.
 */
final class Oracle {
    private static final int MOST_RUNS = 1500;
    private static final int MOST_CHOICES = 14;

    private Oracle() {}

    private static String run(Method method, List<Integer> choices, int fuel) throws IllegalAccessException {
        Verifier.choices = choices;
        Verifier.taken = 0;
        Verifier.isStopped = false;
        Verifier.wanted = List.of();
        Probe.fuel = fuel;
        try {
            Object node = method.invoke(null);
            Set<Object> seen = new HashSet<>();
            while (node != null && seen.add(node)) {
                node = Probe.field(node, "f");
            }
            return Verifier.isStopped ? "stopped" : node == null ? "list" : "cycle";
        } catch (InvocationTargetException thrown) {
            return Verifier.isStopped ? "stopped" : thrown.getCause().getClass().getName();
        }
    }

    private static String runAll(Method method) throws IllegalAccessException {
        Set<String> endings = new TreeSet<>();
        Deque<List<Integer>> pending = new ArrayDeque<>(List.of(List.of()));
        Probe.HEAPS.clear();
        for (int runs = 0; runs < MOST_RUNS && !pending.isEmpty(); runs++) {
            List<Integer> choices = pending.remove();
            endings.add(run(method, choices, 80));
            for (int value : choices.size() < MOST_CHOICES ? Verifier.wanted : List.<Integer>of()) {
                List<Integer> longer = new ArrayList<>(choices);
                longer.add(value);
                pending.add(longer);
            }
        }
        return String.join(",", endings) + ";" + String.join(",", Probe.HEAPS);
    }

    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] words = line.split(" ");
            Method method = Class.forName(words[1]).getMethod("run");
            List<Integer> choices = Arrays.stream(words).skip(2).map(Integer::valueOf).toList();
            System.out.println(words[0].equals("all") ? runAll(method) : run(method, choices, 1_000_000));
        }
    }
}
