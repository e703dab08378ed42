import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.sosy_lab.sv_benchmarks.Verifier;

/** Each loop and each method calls this first. The analysis is given one that does nothing. */
final class Probe {
    private static final int MOST_OBJECTS = 6;
    static final Set<String> HEAPS = new TreeSet<>();
    static int fuel;

    private Probe() {}

    static boolean tick() {
        Verifier.assume(fuel-- > 0);
        return true;
    }

    /** Notes the line, the variables, and the two fields of each object. Objects count from 1, and 0 is null. */
    static boolean see(int line, Object a, Object b, Object c, Object s) {
        tick();
        List<Object> pending = new ArrayList<>(Arrays.asList(a, b, c, s));
        List<Object> objects = new ArrayList<>();
        StringBuilder text = new StringBuilder().append(line);
        for (int at = 0; at < pending.size(); at++) {
            Object object = pending.get(at);
            if (object != null && !objects.contains(object)) {
                objects.add(object);
                pending.addAll(Arrays.asList(field(object, "f"), field(object, "g")));
            }
            text.append(' ').append(objects.indexOf(object) + 1);
        }
        if (objects.size() <= MOST_OBJECTS) {
            HEAPS.add(text.toString());
        }
        return true;
    }

    static Object field(Object object, String name) {
        try {
            return object.getClass().getField(name).get(object);
        } catch (ReflectiveOperationException error) {
            throw new LinkageError(name, error);
        }
    }
}
